"""What each agent is asked and how its reply is read. Values in, values out: `pipeline.agents` calls."""
