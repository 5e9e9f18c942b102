from django.db import models
from django.utils import timezone

from activefusion.accounts.models import User


class Tally(models.Model):
    """What a user stored when it was last measured, plus what was added since."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="+")
    size = models.BigIntegerField()
    settled_until = models.DateTimeField(default=timezone.now)
    """A slow measurement is not repeated before this, however often its user is refused."""

    def __str__(self) -> str:
        return f"{self.size:,} bytes"
