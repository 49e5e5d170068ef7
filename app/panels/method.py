"""The Method section: the rule, its classifier, and their parameters."""

from collections.abc import Callable
from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import QVBoxLayout, QWidget

from ...core.base.names import listing
from ...core.base.params import Param
from ...core.display.panels import with_recipe
from ...core.display.tracks import Track, track_name, tracks_of
from ...core.models.classifiers.catalogue import CLASSIFIERS, SHRINKAGE
from ...core.models.fit import FittedModel
from ...core.models.registry import METHODS, method_of
from ...core.models.specification import Choice, with_params
from ...core.scene import structure
from ...core.scene.recipe import Recipe
from ...core.scene.recipes import (
    applicable,
    can_use_truth,
    classifiers_of,
    other_classifiers,
    switched,
    switched_classifier,
    uses_own_classifier,
    uses_truth,
)
from ...core.scene.scene import Scene
from ..document import Document
from ..fields import Picker, form_layout, named, text_label
from ..forms import Form
from ..theme import Theme
from .exponents import ExponentBars
from .section import Section

GAUSSIANS_TIP = (
    "Shrunk: pulled towards a simpler shape, as far as the samples call for. Textbook: the plain estimate, which "
    "fails when the samples barely outnumber the features. True parameters: the blobs themselves."
)
PRIORS = {"observed": "As observed", "equal": "Equal", "typed": "Typed, under Classes"}


class ClassifierEditor(QWidget):
    """A classifier and its parameters. With `inherits`, None stands for the method's own.

    The method's own shrinkage is not among them, since it shares one control with the true parameters.
    """

    edited = Signal(object, object)  # the choice, and the gesture

    def __init__(self, document: Document, track: Callable[[Param], Track], inherits: bool = False) -> None:
        super().__init__()
        self.may_inherit = inherits
        options: dict[str | None, str] = {None: "The method's classifier"} if inherits else {}
        options |= {kind.name: kind.title for kind in CLASSIFIERS.values()}
        self.picker = named(Picker(options), "Classifier", "What turns samples into confidences")
        self.picker.setPlaceholderText("Each view's own classifier")
        self.form = Form(plays=(document, track))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(5)
        layout.addWidget(self.picker)
        layout.addWidget(self.form)
        self.choice: Choice | None = None
        self.picker.edited.connect(self._pick)
        self.form.edited.connect(self._set)

    def show_choice(self, choice: Choice | None) -> None:
        self.choice, kind = choice, CLASSIFIERS[choice.name] if choice else None
        self.picker.show_value(choice and choice.name)
        unnamed = "The one chosen under Method" if self.may_inherit else "Pick one to use it in every view"
        named(self.picker, "Classifier", kind.summary if kind else unnamed)
        params = [param for param in kind.params if self.may_inherit or param is not SHRINKAGE] if kind else []
        self.form.show_values(params, choice.params if choice else {})
        self.form.setVisible(bool(params))

    def _pick(self, name: str | None) -> None:
        if name != (self.choice and self.choice.name):
            self.edited.emit(name and switched_classifier(self.choice, name), None)

    def _set(self, name: str, value: Any, gesture: object) -> None:
        assert self.choice
        self.edited.emit(with_params(self.choice, {name: value}), gesture)


class MethodSection(Section):
    def __init__(self, document: Document, theme: Theme) -> None:
        super().__init__(document, theme, "Method", "How the classifiers are combined")
        self.picker = named(Picker(), "Method", "How the classifiers are combined")
        self.summary, self.formula = text_label("", "faint"), text_label("", "formula")
        self.form, self.classifier = Form(plays=(document, self._track)), ClassifierEditor(document, self._track)
        self.name, self.classifiers = text_label("", "strong"), text_label("", "faint")
        self.gaussians = named(Picker(), "Gaussians", GAUSSIANS_TIP)
        self.priors = named(Picker(PRIORS), "Priors", "How common the method takes each class to be")
        self.more = QWidget()
        self.rows = form_layout(self.more)
        self.rows.addRow(text_label("Gaussians", wrap=False), self.gaussians)
        self.rows.addRow(text_label("Priors", wrap=False), self.priors)
        self.exponents = ExponentBars(theme)
        self.add(self.picker, self.name, self.summary, self.formula, self.exponents)
        self.add(self.form, self.classifier, self.classifiers, self.more)
        self.picker.edited.connect(lambda name: self._use("Change the method", switched(document.scene.recipe, name)))
        self.form.edited.connect(self._set)
        self.classifier.edited.connect(self._set_classifier)
        self.gaussians.edited.connect(self._set_gaussians)
        self.priors.edited.connect(lambda priors: document.edit("Change the priors", partial(_with_priors, priors)))

    def watched(self) -> object:
        scene = self.document.scene
        return scene.recipe, scene.views, scene.labels, scene.designed

    def refresh(self) -> None:
        scene = self.document.scene
        recipe, method = scene.recipe, METHODS[scene.recipe.method.name]
        options: dict[object, str] = {}
        for offered in [*applicable(scene), method]:
            options |= {(offered.family,): offered.family.upper(), offered.name: offered.title}
        self.picker.set_options(options)
        model = self.picker.model()
        assert isinstance(model, QStandardItemModel)
        for index, key in enumerate(options):
            model.item(index).setEnabled(isinstance(key, str))
        self.picker.show_value(method.name)
        self.summary.setText(method.summary)
        # The priors in saved outputs are not known, so no term takes them out.
        saved = {choice.name for choice in classifiers_of(scene, recipe)} == {"given"}
        counts_priors = recipe.method.params.get("prior") and not saved
        self.formula.setText(method.prior_term + method.formula if counts_priors else method.formula)
        self.name.setText(method.title)
        self.name.setVisible(not self.editing)
        self.summary.setVisible(bool(method.summary) and self.editing)  # a plugin may give neither
        self.formula.setVisible(bool(method.formula))
        for control in (self.picker, self.more):
            control.setVisible(self.editing)
        self.form.show_values(method.params, recipe.method.params, scene)
        self.form.setVisible(bool(method.params) and self.editing)
        mixed = other_classifiers(scene, recipe)
        self.classifier.show_choice(None if mixed else recipe.classifier)
        self.classifier.setVisible(self.editing and method.uses_classifier and not saved)
        self.classifiers.setText(listing(mixed, 6))
        self.classifiers.setVisible(bool(mixed) and not saved)
        self._show_gaussians(scene)
        kinds = {label.priors for label in scene.labels}
        self.priors.show_value(kinds.pop() if len(kinds) == 1 else None)

    def _track(self, param: Param) -> Track:
        return tracks_of(self.document.scene)[track_name(param)]

    def _set_classifier(self, choice: Choice, gesture: object) -> None:
        def change(scene: Scene) -> Scene:
            if other_classifiers(scene, scene.recipe):
                scene = structure.without_view_classifiers(scene, keep_given=True)
            return with_recipe(scene, replace(scene.recipe, classifier=choice))

        self.document.edit("Change the classifier", change, gesture)

    def show_model(self, fitted: FittedModel | None) -> None:
        self.exponents.show_exponents(fitted.model.exponents() if fitted else [], self.theme)

    def _show_gaussians(self, scene: Scene) -> None:
        recipe, options = scene.recipe, {"estimated": "Estimated"}
        shrinkage = recipe.classifier.params.get("shrinkage") if uses_own_classifier(scene, recipe) else None
        if shrinkage:
            options = {"auto": "Estimated, shrunk", "none": "Estimated, textbook"}
        if can_use_truth(scene, recipe) and not method_of(recipe.method).needs_truth:
            options["true"] = "True parameters"
        self.gaussians.set_options(options)
        self.gaussians.show_value("true" if uses_truth(scene, recipe) else shrinkage or "estimated")
        self.rows.setRowVisible(self.gaussians, len(options) > 1)

    def _set_gaussians(self, source: str) -> None:
        classifier = self.document.scene.recipe.classifier
        if source in ("auto", "none"):
            classifier = with_params(classifier, {"shrinkage": source})
        self._change("the Gaussians", None, classifier=classifier, true_parameters=source == "true")

    def _use(self, title: str, recipe: Recipe, gesture: object = None) -> None:
        self.document.edit(title, partial(with_recipe, recipe=recipe), gesture)

    def _change(self, what: str, gesture: object, **changes: Any) -> None:
        self._use(f"Change {what}", replace(self.document.scene.recipe, **changes), gesture)

    def _set(self, name: str, value: Any, gesture: object) -> None:
        choice = self.document.scene.recipe.method
        self._change(name, gesture, method=with_params(choice, {name: value}))


def _with_priors(priors: str, scene: Scene) -> Scene:
    for label in range(len(scene.labels)):
        scene = structure.change_label(scene, label, priors=priors)
    return scene
