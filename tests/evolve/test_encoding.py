import numpy as np
import pytest

from controller.netlist import Netlist
from evolve.driving import embody
from evolve.encodings.direct import DirectEncoding
from evolve.encodings.fields import field_weights, mirrored, random_fields
from evolve.ga import GeneticAlgorithm
from evolve.patterns import fit_patterns
from evolve.settings import Search
from robot.description import Robot
from robot.embodiment import Embodiment
from robot.retina import Level, Retina
from robot.steering import OUTPUTS

RETINA = Retina(levels=[Level.unscaled(1, 1), Level.unscaled(4, 4), Level.unscaled(6, 3)])
BODY = Embodiment(description=Robot(), retina=RETINA)
UNLOCKED = embody(Netlist(inputs=(), outputs=()), BODY, ["dark"], OUTPUTS)


def encoding(size, neuron="abn"):
    return DirectEncoding(UNLOCKED, "m", "stage", size, Search(neuron=neuron))


@pytest.mark.parametrize("neuron", ["abn", "sigmoid"])
@pytest.mark.parametrize("size", [1, 3])
def test_any_line_of_descent_decodes_to_a_valid_netlist(neuron, size):
    rng, direct = np.random.default_rng(size), encoding(size, neuron)
    genomes = direct.create(6, rng, None)
    for _ in range(100):
        genomes = direct.vary(direct.cross(genomes, genomes[::-1], rng), np.ones(6, "f4"), rng)
    for index in range(6):
        netlist = UNLOCKED.netlist.with_module(direct.decode(genomes).module(index))
        assert Netlist.model_validate_json(netlist.model_dump_json()) == netlist


def test_an_enlarged_module_keeps_every_connection_of_the_smaller():
    rng = np.random.default_rng(0)
    for smaller in encoding(2).create(20, rng, None):
        before = encoding(2).decode(smaller[None]).module(0)
        after = encoding(3).decode(encoding(3).create(1, rng, smaller)).module(0)
        assert after.neurons[:2] == before.neurons
        assert set(before.connections) <= set(after.connections)


def test_a_field_weights_a_rectangle_and_its_mirror_image():
    field = np.array([[0, 0.3, 0.6, 0.1, 0.2, -1, 2, 0, 0]], "f4")
    weights = field_weights(field, 0, (4, 4, 3)).reshape(4, 4, 3)
    assert weights[..., 0].tolist() == [[0] * 4, [1, 0, 0, -1], [1, 0, 0, -1], [0] * 4]
    assert not weights[..., 1:].any()
    assert not field_weights(field, 1, (4, 4, 3)).any()


def test_a_mirrored_field_sees_the_picture_flipped():
    fields = random_fields((50, 1), 1, np.random.default_rng(0))
    plain, flipped = (
        field_weights(f, 0, (3, 6, 3)).reshape(50, 3, 6, 3) for f in (fields, mirrored(fields))
    )
    assert np.array_equal(flipped, plain[:, :, ::-1])


def test_the_ga_climbs_through_noise():
    rng, direct = np.random.default_rng(0), encoding(1, "sigmoid")
    ga = GeneticAlgorithm(direct, 64, rng)

    def misses(genomes):
        candidates = direct.decode(genomes)
        return np.abs(candidates.weights[:, -2:] - [3, -2]).sum(axis=1)

    first = np.median(misses(ga.ask()))
    for _ in range(60):
        ga.tell(np.argsort(misses(ga.ask()) + rng.normal(0, 0.5, len(ga.ask()))), rng)
    assert len(ga.ask()) == 64
    assert misses(ga.consensus[None])[0] < 0.4 < 4 < first


def test_a_pattern_finds_a_faint_sign_under_shared_clutter():
    rng = np.random.default_rng(0)
    sign, clutter = rng.normal(size=(2, 2000))
    inputs = np.column_stack([0.5 * sign + clutter, clutter]).astype("f4")
    answer = inputs @ fit_patterns(inputs, sign[:, None], np.ones(2000))[0]
    assert np.corrcoef(answer, sign)[0, 1] > 0.9
    assert np.square(answer).mean() == pytest.approx(1, abs=1e-3)
