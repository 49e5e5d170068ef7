import mpmath as mp
import numpy as np
import pytest
from scipy.special import log_softmax, logsumexp

from classifuse.core import ClassifuseError, equilibrium


def logs(matrix):
    with np.errstate(divide="ignore"):
        return np.log(np.array(matrix, float))[None]


def exact(log_f, log_g, beta):
    """The paper's equations (11) to (14), solved as written with enough digits."""

    def stochastic(table):
        values = mp.matrix([[mp.exp(mp.mpf(v) * beta) for v in row] for row in table.tolist()])
        return values * mp.diag([1 / sum(values[:, column]) for column in range(values.cols)])

    f, g = stochastic(log_f), stochastic(log_g)
    system = f * g - mp.eye(f.rows)
    system[f.rows - 1, :] = mp.ones(1, f.rows)
    p = mp.lu_solve(system, mp.eye(f.rows)[:, f.rows - 1])
    return [np.array([float(mp.log(v)) if v > mp.eps**0.7 else -np.inf for v in part]) for part in (p, g * p)]


@pytest.mark.parametrize("sizes", [(2, 2), (3, 3), (2, 5), (6, 3), (1, 3)])
@pytest.mark.parametrize(("scale", "beta"), [(1, 1), (30, 1), (150, 1), (400, 1), (400, 0.1)])
def test_matches_mpmath(sizes, scale, beta):
    random = np.random.default_rng([*sizes, scale])
    f, g = scale * random.standard_normal((8, *sizes)), scale * random.standard_normal((8, *sizes[::-1]))
    found = equilibrium(f, g, beta)
    assert found.unique.all()
    with mp.workdps(80 + 9 * scale):
        for point in range(8):
            for ours, theirs in zip((found.log_p, found.log_q), exact(f[point], g[point], beta)):
                np.testing.assert_allclose(ours[point], theirs, rtol=1e-13, atol=1e-12)


@pytest.mark.parametrize("leak", [20, 300, 640, 700, 745, 1500])
def test_nearly_reducible_chains_match_mpmath(leak):
    f, g = np.random.default_rng(leak).standard_normal((2, 5, 4, 4)) - leak * (1 - np.eye(4))
    found = equilibrium(f, g)
    with mp.workdps(100 + 2 * leak):
        for point in range(5):
            np.testing.assert_allclose(found.log_p[point], exact(f[point], g[point], 1)[0], atol=1e-11)


def test_the_worked_value():
    found = equilibrium(logs([[0.9, 0.2], [0.1, 0.8]]), logs([[0.6, 0.5], [0.4, 0.5]]))
    np.testing.assert_allclose(
        np.exp([found.log_p[0], found.log_q[0]]), [[0.591398, 0.408602], [0.55914, 0.44086]], atol=1e-6
    )


def test_the_answer_survives_in_digits_that_a_linear_solve_loses():
    chain = logs([[1, 3e-20], [1e-20, 1]])
    np.testing.assert_allclose(np.exp(equilibrium(chain, chain).log_p), [[0.75, 0.25]])


def test_the_identity_has_no_unique_equilibrium():
    found = equilibrium(logs(np.eye(2)), logs(np.eye(2)))
    np.testing.assert_allclose(np.exp(found.log_p), [[0.5, 0.5]])
    assert not found.unique[0]


def test_exact_zeros_give_a_valid_equilibrium_whatever_the_numbering():
    random = np.random.default_rng(0)
    f, g = (
        np.where(random.random((400, *s)) < 0.7, -np.inf, random.standard_normal((400, *s))) for s in ((4, 5), (5, 4))
    )
    usable = np.isfinite(f).any(axis=1).all(axis=1) & np.isfinite(g).any(axis=1).all(axis=1)
    f, g = f[usable], g[usable]
    found, (P, Q) = equilibrium(f, g), (np.exp(log_softmax(part, axis=1)) for part in (f, g))
    p, q = np.exp(found.log_p), np.exp(found.log_q)
    np.testing.assert_allclose(np.einsum("nsc,nc->ns", P, q), p, atol=1e-12)
    np.testing.assert_allclose(np.einsum("ncs,ns->nc", Q, p), q, atol=1e-12)
    np.testing.assert_allclose(p.sum(axis=1), 1)
    assert (found.unique == (np.linalg.matrix_rank(P @ Q - np.eye(4), tol=1e-9) == 3)).all()
    assert 0 < found.unique.sum() < len(f)
    s, c = random.permutation(4), random.permutation(5)
    np.testing.assert_allclose(np.exp(equilibrium(f[:, s][:, :, c], g[:, c][:, :, s]).log_p), p[:, s], atol=1e-12)
    with mp.workdps(80):
        for point in np.flatnonzero(found.unique)[:20]:
            np.testing.assert_allclose(found.log_p[point], exact(f[point], g[point], 1)[0], atol=1e-12)


@pytest.mark.parametrize("scale", [1, 100, 5000])
def test_the_conditionals_of_a_joint_model_give_its_marginals(scale):
    joint = log_softmax(scale * np.random.default_rng(scale).standard_normal((300, 4, 6)), axis=(1, 2))
    found = equilibrium(joint, joint.transpose(0, 2, 1))
    np.testing.assert_allclose(found.log_p, logsumexp(joint, axis=2), rtol=1e-11, atol=1e-10)
    np.testing.assert_allclose(found.log_q, logsumexp(joint, axis=1), rtol=1e-11, atol=1e-10)


@pytest.mark.parametrize(
    ("f", "beta", "words"),
    [
        (np.zeros((1, 2, 3)), 1, "must be"),
        (np.zeros((1, 2, 2)), 0, "beta"),
        (logs([[1, 0], [1, 0]]), 1, "column of zeros"),
        (np.full((1, 2, 2), np.nan), 1, "NaN"),
    ],
)
def test_bad_input_is_named(f, beta, words):
    with pytest.raises(ClassifuseError, match=words):
        equilibrium(f, np.zeros((1, 2, 2)), beta)
