"""The step that adds each scene's Location and Time, and the links between scenes."""

from dataclasses import dataclass

from scant.document import Document
from scant.models.cache import model_for
from scant.models.setting.model import SettingModel
from scant.models.storage import SHIPPED


@dataclass(frozen=True)
class FindSetting:
    """It keeps all that is marked, and adds no Location, or no Time, to a document that has one."""

    may_join: bool = False
    """Also join a scene to one that it resumes. That changes the scenes, so find the casts afterwards."""

    def __call__(self, document: Document) -> Document:
        model = model_for("setting", SHIPPED / "setting")
        assert isinstance(model, SettingModel)
        return model.marked(document, self.may_join)
