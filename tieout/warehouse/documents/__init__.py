"""What filing documents hold that companyfacts leaves out."""
