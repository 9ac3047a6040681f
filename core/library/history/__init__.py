"""Channel history: what people said in the channels that are indexed, as documents."""
