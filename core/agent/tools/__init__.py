"""What the model can do: read within the scope, and calculate."""
