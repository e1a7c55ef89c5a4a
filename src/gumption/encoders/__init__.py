"""Small BERT-style encoders: fast inference, and training with an adapter. They see token ids only."""
