"""Writes what timm and ONNX Runtime make of a picture, layer by layer, for peers_test.go, and tries the manual's export.

Usage: peers.py FOLDER NAME=TIMM_FOLDER...
"""
import copy
import json
import runpy
import sys
import warnings
from pathlib import Path
from unittest import mock

import numpy as np
import onnx
import onnxruntime
import timm
import torch
import torchvision
from PIL import Image
from safetensors.numpy import save_file
from safetensors.torch import load_file

warnings.simplefilter("ignore")
torch.manual_seed(1)
torch.set_grad_enabled(False)
folder = Path(sys.argv[1])


def imagenet_scaling(pixels):
    return (pixels / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]


def picture(name, width, height, scaling=imagenet_scaling):
    """Saves blobs under noise, and returns them as a network's input."""
    rng = np.random.default_rng(1)
    blobs = Image.fromarray(rng.integers(0, 200, (7, 9, 3), np.uint8)).resize((width, height))
    pixels = np.asarray(blobs) + rng.integers(0, 56, (height, width, 3), np.uint8)
    Image.fromarray(pixels).save(folder / f"{name}.png")
    return torch.from_numpy(scaling(pixels)).permute(2, 0, 1)[None].float().contiguous()


def save(name, layers):
    layers = {key: np.ascontiguousarray(np.moveaxis(value[0], 0, -1)) for key, value in layers.items()}
    save_file(layers, folder / f"{name}.safetensors")


def record_timm(name, source):
    model = timm.create_model(json.loads((source / "config.json").read_text())["architecture"]).eval()
    model.load_state_dict(load_file(source / "model.safetensors"))
    layers = {}
    for key, module in model.named_modules():  # heed names a rectifier for its convolution, or for the block that it ends
        module.register_forward_hook(lambda _m, _i, out, key=key: layers.update({key.replace("act", "conv"): out.numpy().copy()}))
    layers["logits"] = model(picture(name, 301, 203)).numpy()
    save(name, layers)


def record_onnx(name, model, side, scaling=imagenet_scaling, edit=None, **options):
    for module in model.modules():  # so that every tensor matters, and activity neither dies out nor explodes
        if isinstance(module, (torch.nn.Conv2d, torch.nn.Linear)):
            torch.nn.init.kaiming_uniform_(module.weight)
        if isinstance(module, torch.nn.BatchNorm2d):
            module.weight.uniform_(0.5, 1.5)
            module.running_var.uniform_(0.5, 1.5)
            module.running_mean.normal_(0, 0.1)
        if getattr(module, "bias", None) is not None:
            module.bias.normal_(0, 0.1)
    x, path = picture(name, side, side, scaling), folder / f"{name}.onnx"
    torch.onnx.export(model.eval(), (x,), path, input_names=["x"], output_names=["logits"], verbose=False, **options)
    graph = onnx.load(path)
    if edit:
        edit(graph)
        onnx.save(graph, path)
    names = [node.output[0] for node in graph.graph.node if node.op_type == "Relu"]
    graph.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    settings = onnxruntime.SessionOptions()
    settings.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(graph.SerializeToString(), settings)
    save(name, dict(zip(["logits", *names], session.run(None, {"x": x.numpy()}))))


def keras_like():
    """Normalises after its rectifiers. Its paddings give the shapes that `as_same_and_bgr` does."""
    nn = torch.nn
    return nn.Sequential(
        nn.Conv2d(3, 8, 3, 2, 1), nn.ReLU(), nn.BatchNorm2d(8), nn.MaxPool2d(3, 2, 1),
        nn.Conv2d(8, 9, 3, 2, 1), nn.ReLU(), nn.AvgPool2d(3, 2, 1), nn.BatchNorm2d(9),
        nn.Conv2d(9, 7, 5, 2, 2), nn.ReLU(), nn.Flatten(), nn.Linear(7 * 2 * 2, 6), nn.ReLU(), nn.BatchNorm1d(6), nn.Linear(6, 4),
    )


def as_same_and_bgr(model, same):
    onnx.helper.set_model_props(model, {"Image.BitmapPixelFormat": "Bgr8", "Image.NominalPixelRange": "NominalRange_0_255"})
    for attribute in (a for node in model.graph.node for a in node.attribute if a.name == "pads"):
        attribute.CopyFrom(onnx.helper.make_attribute("auto_pad", same))


def try_the_manuals_export():
    recipe = runpy.run_path(str(Path(__file__).parents[3] / "examples/export_for_heed.py"))
    path, export = folder / "manual.onnx", torch.onnx.export
    recipe["export_for_heed"](keras_like(), path, 64, dynamo=False)
    assert path.exists()

    def faulty_export(model, *arguments, **options):
        model = copy.deepcopy(model)
        model[-1].bias[0] += 0.01
        export(model, *arguments, **options)

    with mock.patch("torch.onnx.export", faulty_export), np.testing.assert_raises_regex(RuntimeError, "differs"):
        recipe["export_for_heed"](keras_like(), path, 64, dynamo=False)
    assert not path.exists()


for argument in sys.argv[2:]:
    name, source = argument.split("=", 1)
    record_timm(name, Path(source))

models = torchvision.models
record_onnx("vgg16", models.vgg16(init_weights=False), 224, dynamo=False)
record_onnx("alexnet", models.alexnet(), 224, dynamo=False, dynamic_axes={"x": {0: "batch"}})
record_onnx("squeezenet", models.squeezenet1_0(), 224, dynamo=False)
record_onnx("unfolded-resnet", models.resnet18(), 97, dynamo=False, training=torch.onnx.TrainingMode.PRESERVE, do_constant_folding=False)
record_onnx("dynamo-squeezenet", models.squeezenet1_1(), 224, dynamo=True, external_data=True)
for same in "SAME_UPPER", "SAME_LOWER":
    record_onnx(same, keras_like(), 64, lambda pixels: pixels[..., ::-1].copy(), lambda m, same=same: as_same_and_bgr(m, same), dynamo=False)
try_the_manuals_export()
