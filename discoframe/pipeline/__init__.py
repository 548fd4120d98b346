"""Planning, reading, annotating, mining, filtering and training, and the Model."""
