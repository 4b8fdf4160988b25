"""The two methods that ask a panel of models: consensus and the brand index."""
