"""The files of messages, arguments and results."""

from email.message import EmailMessage
from hashlib import sha256

from .. import _answers
from .._wire import header, route
from ..models import File
from .connection import AsyncConnection


class AsyncFiles(AsyncConnection):
    async def upload(
        self, data: bytes, *, name: str | None = None, content_type: str | None = None, tenant: str | None = None
    ) -> File:
        """Store up to 32 MiB for a message or a call. Callyard tells images and PDFs by their bytes."""
        if not isinstance(data, bytes):
            raise TypeError(f"upload() takes the file's bytes, not a {type(data).__name__}")
        headers = {b"Content-Type": header("content_type", content_type)} if content_type else {}
        query = {"name": name, "tenant": tenant}
        # A repeat is harmless: a file that no task takes is removed after a day.
        response = await self._send(self._request("POST", route("files"), query, headers, data))
        return File.model_validate(_answers.content(response))

    async def download(self, file: str) -> tuple[File, bytes]:
        """Return a file and its bytes. Its name is the choice of whoever sent it, so do not use that as a path."""
        response = await self._send(self._request("GET", route("files", file), {}, {}))
        data, described = response.content, EmailMessage()
        described["Content-Disposition"] = response.headers.get("Content-Disposition", "attachment")
        return File(
            id=file,
            name=described.get_filename(),
            content_type=response.headers.get("Content-Type", "application/octet-stream"),
            size=len(data),
            sha256=sha256(data).hexdigest(),
        ), data
