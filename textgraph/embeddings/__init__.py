"""word2vec and DeepWalk, on one training kernel."""
