"""What the `transformer` classifier and the `embeddings` encoder share. Only `hub` is free of PyTorch."""
