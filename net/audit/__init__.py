"""Checks what each player is sent against a brute-force answer. No server imports this package."""

from fogline.net.audit.findings import Fault, Finding
from fogline.net.audit.leaks import Leak
from fogline.net.audit.running import Audit, Delivery

__all__ = ["Audit", "Delivery", "Fault", "Finding", "Leak"]
