"""Annotation files: COCO, YOLO, LabelMe and SAM's folders. Each is read once, into a list of shapes for each image."""
