"""Each module here has a Typer `app`, which `main` adds to the command."""
