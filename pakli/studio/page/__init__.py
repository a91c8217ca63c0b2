"""What the browser shows. It draws a `Studio` and calls its methods, and works out no figure."""
