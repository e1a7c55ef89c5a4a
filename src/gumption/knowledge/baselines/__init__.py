"""The COMET paper's baselines: nearest neighbour, recurrent encoder-decoders and Bilinear AVG."""
