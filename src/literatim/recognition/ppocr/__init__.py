"""PaddlePaddle's PP-OCR recognisers, which are CTC models, read through our own decoder."""
