"""CTC models: their graph, batched inference, and the recogniser."""
