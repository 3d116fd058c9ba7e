"""The task of instances: objects that are told apart within an image, with or without classes and confidences."""
