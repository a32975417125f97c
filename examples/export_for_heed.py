"""Export a PyTorch network to ONNX for heed. This needs `pip install onnx onnxscript onnxruntime`.

Some versions of PyTorch's exporter write a wrong network without a word, so the file is checked with ONNX Runtime.
If PyTorch also writes alexnet.onnx.data, keep the two files together.

    export_for_heed(torchvision.models.alexnet(weights="DEFAULT"), "alexnet.onnx")

To state another scaling of the pixels than torchvision's, (pixel / 255 - mean) / std with ImageNet's values, give the mean and
std in the order of the network's channels. They override the metadata's Image.NominalPixelRange.

    model = onnx.load("mine.onnx")
    onnx.helper.set_model_props(model, {"mean": "[0.5, 0.5, 0.5]", "std": "[0.5, 0.5, 0.5]"})
    onnx.save(model, "mine.onnx")
"""

import os

import onnxruntime
import torch


def export_for_heed(model, path, size=224, **options):
    pictures = torch.randn(2, 1, 3, size, size)
    torch.onnx.export(model.eval(), (pictures[0],), path, input_names=["x"], **options)
    got = torch.from_numpy(onnxruntime.InferenceSession(path).run(None, {"x": pictures[1].numpy()})[0])
    want = model(pictures[1])
    if not (got - want).abs().max() <= 0.001 * (want.max() - want.min()):
        os.remove(path)
        raise RuntimeError("the exported network differs from the model; upgrade onnxscript, or add dynamo=False")
