"""The parts of `ConceptorClassifier`: describing sequences, and weighing evidence on them."""
