"""Makes the data that evercrawl ships: extraction's weights, what it needs of CLDR, and matching's trees."""
