"""Write an observer for Panum: subclass `Model`, and pass an instance to `serve`."""

from panum_model.model import Answer, EyeImage, Glimpse, Model, Needs, Reply, Task
from panum_model.protocol import serve

__all__ = ["Answer", "EyeImage", "Glimpse", "Model", "Needs", "Reply", "Task", "serve"]
