"""What a review tells the team."""
