"""MuJoCo's renderer, showing lit sheets as one mesh with one texture."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

from sim.twin.graphics import open_gl_context
from sim.twin.materials import GAMMA
from sim.twin.sheets import Sheet

WIDTH, HEIGHT = 128, 96
ATLAS_COLUMNS, ATLAS_ROWS = 256, 2048
MOST_TRIANGLES = 5000  # enough for a stage's 64 things

Vector = tuple[float, float, float]
_on_this_thread = threading.local()


class Model(NamedTuple):
    corners: NDArray[np.float64]  # three for each triangle: x, y, z, and a place in the atlas
    atlas: NDArray[np.uint8]
    sheet_numbers: NDArray[np.intp]  # of each corner

    @classmethod
    def of(cls, sheets: Sequence[Sheet], gains: NDArray[np.float32]) -> "Model":
        """`gains` turn light into shares of the sensor's range, for red, green and blue."""
        atlas = np.zeros((sum(len(s.texels) for s in sheets), ATLAS_COLUMNS, 3), np.uint8)
        triangles, top = [], 0
        for edges, texels in sheets:
            rows, columns, _ = texels.shape
            atlas[top : top + rows, :columns] = 255 * np.minimum(texels * gains, 1) ** (1 / GAMMA)
            # Half a texel in, so that no neighbour in the atlas shows at an edge.
            points = np.concatenate([edges, np.empty_like(edges[..., :2])], axis=2)
            points[..., 3] = np.linspace(0.5, columns - 0.5, edges.shape[1]) / ATLAS_COLUMNS
            points[..., 4] = np.array([[top + 0.5], [top + rows - 0.5]]) / len(atlas)
            lower, upper = points
            quads = [lower[:-1], lower[1:], upper[1:], lower[:-1], upper[1:], upper[:-1]]
            triangles.append(np.stack(quads, axis=1).reshape(-1, 5))
            top += rows
        numbers = np.repeat(np.arange(len(sheets)), [len(corners) for corners in triangles])
        return cls(np.concatenate(triangles), atlas, numbers)

    def shifted(self, sheets: range, x_m: float, y_m: float) -> "Model":
        corners = self.corners.copy()
        corners[np.isin(self.sheet_numbers, sheets), :2] += (x_m, y_m)
        return self._replace(corners=corners)


class Viewpoint(NamedTuple):
    place: Vector
    forward: Vector
    up: Vector
    half_width: float  # of the picture, one metre ahead
    half_height: float
    near_m: float
    far_m: float


def renderer() -> "Renderer":
    """An OpenGL context is slow to make and belongs to one thread, so each thread keeps one."""
    if not hasattr(_on_this_thread, "renderer"):
        _on_this_thread.renderer = Renderer()
    kept: Renderer = _on_this_thread.renderer
    return kept


class Renderer:
    def __init__(self) -> None:
        self._gl = open_gl_context(WIDTH, HEIGHT)
        self._model = model = _blank_model()
        self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        self._scene = scene = mujoco.MjvScene(model, 1)
        data, everything = mujoco.MjData(model), mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mj_forward(model, data)
        options, camera = mujoco.MjvOption(), mujoco.MjvCamera()
        mujoco.mjv_updateScene(model, data, options, None, camera, everything, scene)
        # The compiler has moved the blank mesh to its own centre and axes.
        scene.geoms[0].pos, scene.geoms[0].mat = np.zeros(3), np.eye(3)
        scene.flags[:] = 0
        scene.flags[mujoco.mjtRndFlag.mjRND_CULL_FACE] = 1
        self._eyes = tuple(scene.camera)
        self._viewport = mujoco.MjrRect(0, 0, WIDTH, HEIGHT)
        self._shown: Model | None = None

    def draw(self, model: Model, view: Viewpoint) -> NDArray[np.uint8]:
        if model is not self._shown:
            self._upload(model)
        for eye in self._eyes:
            eye.pos, eye.forward, eye.up = view.place, view.forward, view.up
            eye.frustum_near, eye.frustum_far = view.near_m, view.far_m
            eye.frustum_top = view.near_m * view.half_height
            eye.frustum_bottom = -eye.frustum_top
            eye.frustum_width = view.near_m * view.half_width
        picture = np.empty((HEIGHT, WIDTH, 3), np.uint8)
        mujoco.mjr_render(self._viewport, self._scene, self._context)
        mujoco.mjr_readPixels(picture, None, self._viewport, self._context)
        return picture[::-1]

    def _upload(self, shown: Model) -> None:
        from OpenGL import GL  # Only now, because the context decides which library it binds.

        model, count = self._model, len(shown.corners)
        model.mesh_vert[:count], model.mesh_texcoord[:count] = np.hsplit(shown.corners, [3])
        model.mesh_facenum[0] = count // 3
        mujoco.mjr_uploadMesh(model, self._context, 0)
        before, self._shown = self._shown, shown
        if before and before.atlas is shown.atlas:
            return
        model.tex_height[0] = len(shown.atlas)
        model.tex_data[: shown.atlas.size] = shown.atlas.ravel()
        mujoco.mjr_uploadTexture(model, self._context, 0)
        # Mipmaps would smear a floor seen from so low, and mix the atlas's sheets.
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR)


def _blank_model() -> mujoco.MjModel:
    spec = mujoco.MjSpec.from_string(f"""
        <mujoco>
          <visual>
            <global offwidth="{WIDTH}" offheight="{HEIGHT}"/>
            <quality shadowsize="0" offsamples="0" numslices="4" numstacks="4" numquads="1"/>
            <headlight active="0"/>
          </visual>
          <asset>
            <texture name="atlas" type="2d" builtin="flat" colorspace="linear"
                     width="{ATLAS_COLUMNS}" height="{ATLAS_ROWS}"/>
            <material name="lit" texture="atlas" emission="1" specular="0"/>
          </asset>
          <worldbody>
            <geom type="mesh" mesh="sheets" material="lit" contype="0" conaffinity="0"/>
          </worldbody>
        </mujoco>""")
    count = 3 * MOST_TRIANGLES
    spec.add_mesh(
        name="sheets",
        uservert=np.random.default_rng(0).random(3 * count),
        usertexcoord=np.zeros(2 * count),
        userface=np.arange(count),
        userfacetexcoord=np.arange(count),
        inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
    )
    return spec.compile()
