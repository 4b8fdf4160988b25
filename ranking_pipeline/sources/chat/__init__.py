"""OpenRouter, and any other server with the OpenAI chat API."""
