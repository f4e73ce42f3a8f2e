"""Conceptors and their logic (Jaeger 2014; section 1 of Chatterji's thesis).

A conceptor is a symmetric matrix with eigenvalues in [0, 1]. The textbook formulas invert C or
I − C, and so fail at either end of that range. Everything here works on eigenvalues instead,
and takes the limit at the ends.
"""

import numpy as np
from numpy.typing import ArrayLike

from software_ref.arrays import Floats
from software_ref.errors import InputError

# An eigenvalue this close to 0 or 1 is 0 or 1: the rest is rounding.
_ROUNDING = 1e-12
# How far a given matrix may be from symmetric, or from its range. Single precision passes.
_SLACK = 1e-5
_STEPS_PER_OCTAVE = 64


def from_states(states: ArrayLike, aperture: float = 1.0) -> Floats:
    """The conceptor of states, one a row (time × neurons)."""
    rows = _finite(states, "The states")
    if rows.ndim != 2 or rows.size == 0:
        raise InputError(f"States must be time × neurons and not empty; got shape {rows.shape}.")
    return from_correlation(rows.T @ rows / len(rows), aperture)


def from_correlation(correlation: ArrayLike, aperture: float = 1.0) -> Floats:
    """R (R + α⁻² I)⁻¹. An infinite aperture gives the projector on the range of R."""
    energies, axes = principal_axes(correlation)
    return from_axes(weights_at(energies, aperture), axes)


def to_correlation(conceptor: ArrayLike, aperture: float = 1.0) -> Floats:
    """α⁻² C (I − C)⁻¹: the correlation matrix that gives `conceptor` at this aperture."""
    if not 0 < aperture < np.inf:
        raise InputError(f"The aperture must be above 0 and finite; got {aperture}.")
    weights, axes = _spectrum(conceptor)
    if weights[-1] == 1:
        raise InputError(
            "A conceptor with an eigenvalue of 1 has no finite correlation matrix. "
            "Make it with a smaller aperture."
        )
    return from_axes(_energies(weights) / aperture**2, axes)


def negation(conceptor: ArrayLike) -> Floats:
    """NOT: the directions that `conceptor` leaves free."""
    weights, axes = _spectrum(conceptor)
    return from_axes(1 - weights, axes)


def disjunction(*conceptors: ArrayLike) -> Floats:
    """OR: the conceptor of the operands' summed correlation matrices."""
    return _join(_spectra(conceptors))


def conjunction(*conceptors: ArrayLike) -> Floats:
    """AND, by de Morgan's rule."""
    either_not = _join([(1 - weights, axes) for weights, axes in _spectra(conceptors)])
    return np.eye(len(either_not)) - either_not


def adapt_aperture(conceptor: ArrayLike, factor: float) -> Floats:
    """φ(C, γ): the conceptor with its aperture multiplied by γ, from 0 to ∞ inclusive.

    Eigenvalues of 0 and 1 never move. γ = 0 takes all others to 0, and γ = ∞ takes them to 1.
    """
    weights, axes = _spectrum(conceptor)
    return from_axes(np.where(weights == 1, 1, weights_at(_energies(weights), factor)), axes)


def best_aperture_factor(conceptor: ArrayLike, factors: ArrayLike | None = None) -> float:
    """The ∇-rule: the γ at which ‖φ(C, γ)‖² grows fastest with log γ. See `best_aperture`."""
    return best_aperture(_energies(_spectrum(conceptor)[0]), factors)


def membership(conceptor: ArrayLike, vectors: ArrayLike) -> Floats:
    """z'Cz / dim z for a vector, or for each row. It is in [0, 1] if z's entries are in [−1, 1]."""
    weights, axes = _spectrum(conceptor)
    rows = _finite(vectors, "The vectors")
    if rows.shape[-1:] != weights.shape:
        raise InputError(f"Expected vectors of {len(weights)} values; got shape {rows.shape}.")
    return np.asarray((rows @ axes) ** 2 @ weights / len(weights))


def similarity(first: ArrayLike, second: ArrayLike) -> float:
    """Jaeger's similarity, from 0 (no shared direction) to 1 (equal up to a factor).

    His ‖S₁^½ U₁' U₂ S₂^½‖² / (‖diag S₁‖ ‖diag S₂‖) is the cosine between the two matrices.
    """
    one, other = (from_axes(*spectrum) for spectrum in _spectra((first, second)))
    norms = np.linalg.norm(one) * np.linalg.norm(other)
    return float(np.clip(np.vdot(one, other) / norms, 0, 1)) if norms else 0.0


def principal_axes(correlation: ArrayLike) -> tuple[Floats, Floats]:
    """A correlation matrix's eigenvalues ("energies"), rising, and its eigenvectors as columns.

    With `weights_at` and `from_axes`, one decomposition serves any number of apertures.
    """
    energies, axes = np.linalg.eigh(_symmetric(correlation, "A correlation matrix"))
    largest = np.abs(energies).max()
    if energies[0] < -_SLACK * largest:
        raise InputError(
            f"A correlation matrix has no negative eigenvalue; this one has {energies[0]:.3g}."
        )
    energies[energies <= largest * len(energies) * np.finfo(float).eps] = 0
    return energies, axes


def weights_at(energies: Floats, aperture: float | Floats) -> Floats:
    """The conceptor's eigenvalues, given those of its correlation matrix."""
    if not np.all(aperture >= 0):
        raise InputError(f"An aperture or its factor must be from 0 to infinity; got {aperture}.")
    with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
        return np.where(energies > 0, energies / (energies + np.asarray(aperture, float) ** -2), 0)


def from_axes(values: Floats, axes: Floats) -> Floats:
    """The symmetric matrix with these eigenvalues, none negative, and eigenvectors."""
    root = axes * np.sqrt(values)
    return root @ root.T


def negation_root(correlation: Floats, aperture: float) -> Floats:
    """The lower triangle T with T'T = I − C, for a correlation matrix or a stack of them.

    I − C is α⁻² (R + α⁻² I)⁻¹, so αT whitens a Gaussian whose covariance is R + α⁻² I.
    """
    loaded = aperture**2 * correlation + np.eye(correlation.shape[-1])
    return np.tril(np.linalg.inv(np.linalg.cholesky(loaded)))


def norm_gradient(energies: Floats, apertures: ArrayLike) -> Floats:
    """d‖C‖² / d log α at each aperture, exactly, from the eigenvalues of the correlation matrix."""
    weights = weights_at(energies, np.asarray(apertures, float).reshape(-1, 1))
    return np.asarray(4 * (weights**2 * (1 - weights)).sum(axis=-1))


def best_aperture(energies: Floats, apertures: ArrayLike | None = None) -> float:
    """The ∇-rule's choice among `apertures`, from the eigenvalues of the correlation matrix.

    By default it sweeps every aperture at which the peak can lie. Where the aperture changes
    nothing, the answer is 1.
    """
    present = energies[energies > 0]
    if not len(present):
        return 1.0
    if apertures is None:
        # One eigenvalue's term peaks at α² = 2 / energy, so their sum peaks between the extremes.
        low, high = (1 - np.log2([present.max(), present.min()])) / 2
        apertures = np.logspace(
            low, high, 1 + int(np.ceil((high - low) * _STEPS_PER_OCTAVE)), base=2
        )
    swept = np.ravel(apertures)
    if not len(swept):
        raise InputError("The ∇-rule needs at least one aperture to choose from.")
    return float(swept[norm_gradient(present, swept).argmax()])


def _join(spectra: list[tuple[Floats, Floats]]) -> Floats:
    """OR. An eigenvalue of 1 is infinite energy: such directions pass whole, and the finite
    energies count only in the space at right angles to them."""
    basis, lengths, _ = np.linalg.svd(np.hstack([axes[:, w == 1] for w, axes in spectra]))
    rank = np.count_nonzero(lengths**2 > _ROUNDING)
    whole, rest = basis[:, :rank], basis[:, rank:]
    # Square roots of the energies: summing the energies themselves would drown the small ones.
    roots = np.hstack([axes * np.sqrt(_energies(w)) for w, axes in spectra])
    turn, amplitudes, _ = np.linalg.svd(rest.T @ roots, full_matrices=False)
    return np.asarray(whole @ whole.T + from_axes(weights_at(amplitudes**2, 1), rest @ turn))


def _energies(weights: Floats) -> Floats:
    """The finite eigenvalues of R(C, 1), with 0 in place of the infinite ones."""
    return weights / np.where(weights < 1, 1 - weights, np.inf)


def _spectra(conceptors: tuple[ArrayLike, ...]) -> list[tuple[Floats, Floats]]:
    spectra = [_spectrum(conceptor) for conceptor in conceptors]
    sizes = sorted({len(weights) for weights, _ in spectra})
    if not sizes:
        raise InputError("Give at least one conceptor.")
    if len(sizes) > 1:
        raise InputError(f"Conceptors must be of one size to be combined; got sizes {sizes}.")
    return spectra


def _spectrum(conceptor: ArrayLike) -> tuple[Floats, Floats]:
    weights, axes = np.linalg.eigh(_symmetric(conceptor, "A conceptor", scale=1))
    if weights[0] < -_SLACK or weights[-1] > 1 + _SLACK:
        raise InputError(
            f"A conceptor's eigenvalues lie in [0, 1]; these span {weights[0]:.3g} to "
            f"{weights[-1]:.3g}. For a correlation matrix, call from_correlation first."
        )
    weights[weights < _ROUNDING] = 0
    weights[weights > 1 - _ROUNDING] = 1
    return weights, axes


def _symmetric(matrix: ArrayLike, what: str, scale: float = 0) -> Floats:
    """`matrix`, checked to be symmetric beside its largest entry, or `scale` if that is larger."""
    square = _finite(matrix, what)
    if square.ndim != 2 or square.shape[0] != square.shape[1] or square.size == 0:
        raise InputError(f"{what} must be square and not empty; got shape {square.shape}.")
    if np.abs(square - square.T).max() > _SLACK * max(np.abs(square).max(), scale):
        raise InputError(f"{what} must be symmetric; this one is not.")
    return square


def _finite(values: ArrayLike, what: str) -> Floats:
    try:
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must be an array of numbers: {error}") from error
    if not np.isfinite(array).all():
        raise InputError(f"{what} must hold no NaN or infinity.")
    return array
