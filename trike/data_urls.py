"""Pictures that a page holds in itself."""

import base64

import cv2

from drivers.cameras.camera import Image


def file_url(content: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def image_url(image: Image, kind: str, *options: int) -> str:
    _, encoded = cv2.imencode(f".{kind}", cv2.cvtColor(image, cv2.COLOR_RGB2BGR), options)
    return file_url(encoded.tobytes(), kind)
