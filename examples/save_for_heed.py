"""Save a small PyTorch network so that heed runs it with the outputs that you trained.

The network is a stack of 3x3 convolutions (stride 1, padding 0 or 1), 2x2 max-pools and dense layers, with ReLU after every
convolution and dense layer but the last. Its input is square, and RGB or grey. The file records PyTorch's logits for one random
input, and heed refuses it unless it gets the same. That catches batch normalisation, another activation or a final softmax.

    save_for_heed(model, "mine.safetensors", dataset.classes, size=64, mean=[0.485, 0.456, 0.406], std=[0.229, 0.224, 0.225])
"""

import json

import torch
from safetensors.torch import save_file


def save_for_heed(model, path, classes, size, mean, std):
    """The model takes (pixels / 255 - mean) / std; mean and std have one entry, for grey, or three."""
    layers, tensors = [], {}
    probe = torch.randn(1, len(mean), size, size)
    maps, side = len(mean), size

    def record(layer, inputs, output):
        nonlocal maps, side
        while maps * side * side > inputs[0].numel():  # a pool came between, whether module or function
            layers.append({"kind": "pool"})
            side //= 2
        name, conv = f"layer{len(layers) + 1}", isinstance(layer, torch.nn.Conv2d)
        padding = int(conv and output.shape[-1] == side)
        layers.append({"kind": "conv" if conv else "dense", "name": name, "padding": padding})
        maps, side = output.shape[1], output.shape[-1] if conv else 1
        tensors[f"{name}.weight"] = layer.weight
        tensors[f"{name}.bias"] = torch.zeros(maps) if layer.bias is None else layer.bias

    weighted = [m for m in model.modules() if isinstance(m, (torch.nn.Conv2d, torch.nn.Linear))]
    hooks = [m.register_forward_hook(record) for m in weighted]
    tensors["check.input"] = probe
    tensors["check.logits"] = model.cpu().eval()(probe)
    for hook in hooks:
        hook.remove()
    about = {"version": 1, "size": size, "mean": list(mean), "std": list(std),
             "layers": layers, "classes": [str(c) for c in classes]}
    tensors = {name: t.detach().float().contiguous().clone() for name, t in tensors.items()}
    save_file(tensors, path, metadata={"heed": json.dumps(about)})
