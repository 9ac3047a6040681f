"""What is remembered, and the evidence that keeps it valid."""
