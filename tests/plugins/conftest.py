import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@pytest.fixture
def server():
    """A mock of an OpenAI-compatible server. Its `answer` gets the question, and gives a text or an error status."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            mock.requests.append(body | {"key": self.headers["Authorization"]})
            answer = mock.answer(body["messages"][-1]["content"])
            reply = {"choices": [{"message": {"role": "assistant", "content": answer}}]}
            data = answer if isinstance(answer, bytes) else json.dumps(reply).encode()
            self.send_response(answer if isinstance(answer, int) else 200)
            for name, value in {"Content-Type": "application/json", "retry-after-ms": "1"}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_):
            pass

    mock = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    mock.requests, mock.url = [], f"http://127.0.0.1:{mock.server_port}/v1"
    mock.answer = lambda question: "Cause." if "markcause" in question else "contrast"
    mock.llm = f"llm:model=m,url={mock.url},labels=[cause,contrast]"
    threading.Thread(target=mock.serve_forever, args=[0.01], daemon=True).start()
    yield mock
    mock.shutdown()
    mock.server_close()
