"""The Method section: the rule, its classifier, and their parameters."""

from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import QVBoxLayout, QWidget

from ...core.display.panels import with_recipe
from ...core.models.classifiers.catalogue import CLASSIFIERS, classifier_choice
from ...core.models.registry import METHODS
from ...core.models.specification import Choice, with_params
from ...core.scene import structure
from ...core.scene.recipes import applicable, can_use_truth, classifiers_of, switched
from ...core.scene.scene import Recipe, Scene
from ..document import Document
from ..fields import Picker, Switch, form_layout, named, text_label
from ..forms import Form
from ..theme import Theme
from .section import Section

PRIORS = {"observed": "As observed", "equal": "Equal", "typed": "Typed, under Classes"}


class ClassifierEditor(QWidget):
    """A classifier and its parameters. With `inherits`, None stands for the method's own."""

    edited = Signal(object, object)  # the choice, and the gesture

    def __init__(self, inherits: bool = False) -> None:
        super().__init__()
        options: dict[str | None, str] = {None: "The method's classifier"} if inherits else {}
        options |= {kind.name: kind.title for kind in CLASSIFIERS.values()}
        self.picker = named(Picker(options), "Classifier", "What turns samples into confidences")
        self.form = Form()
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
        named(self.picker, "Classifier", kind.summary if kind else "The one chosen under Method")
        self.form.show_values(kind.params if kind else (), choice.params if choice else {})
        self.form.setVisible(bool(kind and kind.params))

    def _pick(self, name: str | None) -> None:
        if name != (self.choice and self.choice.name):
            self.edited.emit(name and classifier_choice(name), None)

    def _set(self, name: str, value: Any, gesture: object) -> None:
        assert self.choice
        self.edited.emit(with_params(self.choice, {name: value}), gesture)


class MethodSection(Section):
    def __init__(self, document: Document, theme: Theme) -> None:
        super().__init__(document, theme, "Method", "How the classifiers are combined")
        self.picker = named(Picker(), "Method", "How the classifiers are combined")
        self.summary, self.formula = text_label("", "faint"), text_label("", "formula")
        self.form, self.classifier = Form(), ClassifierEditor()
        self.truth = named(Switch("True parameters"), "True parameters", "Use the blobs themselves, not estimates")
        self.priors = named(Picker(PRIORS), "Priors", "How common the method takes each class to be")
        more = QWidget()
        form_layout(more).addRow(text_label("Priors", wrap=False), self.priors)
        self.add(self.picker, self.summary, self.formula, self.form, self.classifier, more, self.truth)
        self.picker.edited.connect(lambda name: self._use("Change the method", switched(document.scene.recipe, name)))
        self.form.edited.connect(self._set)
        self.classifier.edited.connect(lambda c, gesture: self._change("the classifier", gesture, classifier=c))
        self.truth.edited.connect(lambda on: self._change("the parameters' source", None, true_parameters=on))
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
        self.formula.setText(
            method.prior_term + method.formula if recipe.method.params.get("prior") else method.formula
        )
        for label in (self.summary, self.formula):  # a plugin may give neither
            label.setVisible(bool(label.text()))
        self.form.show_values(method.params, recipe.method.params, scene)
        self.form.setVisible(bool(method.params))
        self.classifier.show_choice(recipe.classifier)
        self.classifier.setVisible(recipe.classifier in classifiers_of(scene, recipe))
        self.truth.show_value(recipe.true_parameters)
        self.truth.setVisible(can_use_truth(scene, recipe) and not method.needs_truth)
        kinds = {label.priors for label in scene.labels}
        self.priors.show_value(kinds.pop() if len(kinds) == 1 else None)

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
