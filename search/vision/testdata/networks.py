"""Saves three networks with examples/save_for_heed.py, and prints an image and PyTorch's logits for each."""

import base64
import json

import torch
from torch import nn
from torch.nn.functional import max_pool2d, relu


class Functional(nn.Module):
    """Declares its layers out of order, and pools twice running, from an odd size."""

    def __init__(self):
        super().__init__()
        self.head = nn.Linear(20 * 3 * 3, 7)
        self.late = nn.Conv2d(24, 20, 3, bias=False)
        self.early = nn.Conv2d(3, 24, 3, padding="same")

    def forward(self, x):
        x = max_pool2d(relu(self.early(x)), 2)
        return self.head(relu(max_pool2d(max_pool2d(self.late(x), 2), 2)).flatten(1))


def sequential(*extra):
    convolutions = [nn.Conv2d(1, 6, 3, padding=1), nn.ReLU(), *extra, nn.Conv2d(6, 40, 3), nn.ReLU(), nn.MaxPool2d(2)]
    return nn.Sequential(*convolutions, nn.Flatten(), nn.Linear(40 * 9 * 9, 33), nn.ReLU(), nn.Dropout(), nn.Linear(33, 7))


torch.manual_seed(1)
normalisation = nn.BatchNorm2d(6)
normalisation.running_var.fill_(0.5)
cases = {}
for name, model, size, mean, std in [
    ("functional", Functional(), 35, [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]),
    ("grey", sequential(), 20, [0.3], [0.35]),
    ("normalised", sequential(normalisation), 20, [0.3], [0.35]),
]:
    for weights in model.parameters():
        weights.data *= 2.5  # which makes logits as large as a trained network's
    save_for_heed(model, name, range(7), size, mean, std)  # noqa: F821
    pixels = torch.randint(256, (size, size, len(mean)), dtype=torch.uint8)
    scaled = (pixels / 255 - torch.tensor(mean)) / torch.tensor(std)
    cases[name] = {
        "pixels": base64.b64encode(bytes(pixels.expand(size, size, 3).flatten().tolist())).decode(),
        "logits": model(scaled.permute(2, 0, 1)[None])[0].tolist(),
    }
print(json.dumps(cases))
