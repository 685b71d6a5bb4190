"""The widgets that each show one idea, and the question that asks for a prediction."""
