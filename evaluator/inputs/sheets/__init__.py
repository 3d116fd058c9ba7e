"""The methods sheet: what a paper's table says of each method besides its measured scores."""
