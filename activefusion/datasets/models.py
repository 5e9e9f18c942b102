from collections.abc import Iterable

from django.db import models

from activefusion.columns import JSONText
from activefusion.sharing.models import Shareable
from activefusion_solver.public import Sheet, read_sheet


class Dataset(Shareable):
    """An uploaded spreadsheet. Its bytes never change, so a job on it can be repeated."""

    filename = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField(help_text="Of the file, in bytes.")
    rows = models.PositiveIntegerField()
    columns = JSONText()
    encoding = models.CharField(
        max_length=40,
        blank=True,
        default="",
        help_text="Of a text file that is not Unicode: the one given, or else the one assumed.",
    )

    def content(self) -> bytes:
        return bytes(DatasetFile.objects.get(dataset=self).content)

    def sheet(self, expect: Iterable[str]) -> Sheet:
        return read_sheet(self.content(), self.name, expect, encoding=self.encoding or None)


class DatasetFile(models.Model):
    """The bytes as they were uploaded, in a table of their own so that lists never read them."""

    dataset = models.OneToOneField(Dataset, models.CASCADE, primary_key=True, related_name="+")
    content = models.BinaryField()

    def __str__(self) -> str:
        return self.dataset.filename
