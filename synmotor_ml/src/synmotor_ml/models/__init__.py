"""The networks' layers, without losses or decoding."""
