import asyncio
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from PIL import Image
from starlette.exceptions import HTTPException
from support import draw, encoded, photo

from literatim import Reader
from literatim._util.deadline import check_deadline
from literatim.errors import DeadlineError
from literatim.serve import limits
from literatim.serve.app import build_app
from literatim.serve.lane import Lane

CROP = encoded(draw("AB 123"))


@pytest.fixture(scope="module")
def client(url):
    with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        yield client


def post(client, image=CROP, **fields):
    return client.post("/v1/read", files={"image": image}, data=fields)


def test_it_listens_on_loopback_and_describes_itself(url, client):
    assert url.startswith("http://127.0.0.1:")
    assert client.get("/health").json()["status"] == "ok"
    assert "413" in client.get("/openapi.json").json()["paths"]["/v1/read"]["post"]["responses"]


def test_concurrent_answers_are_those_of_the_command(client, run, tmp_path):
    for number in range(40):
        draw(f"N{number}").save(tmp_path / f"{number:02}.png")
    paths, expected = sorted(tmp_path.iterdir()), {}
    for context in (0, 1):
        lines = run("read", tmp_path, "--format", "jsonl", "--context", context).out.splitlines()
        expected[context] = [{k: v for k, v in json.loads(n).items() if k != "path"} for n in lines]
    with ThreadPoolExecutor(16) as pool:
        answers = pool.map(lambda n: post(client, paths[n].read_bytes(), context=n % 2), range(40))
    assert [answer.json() for answer in answers] == [expected[n % 2][n] for n in range(40)]


def test_options_reach_the_reader(client):
    assert post(client, pattern=r"[A-Z]{2}\d+").json()["text"] == "AB123"
    assert post(client, lexicon="cd 456\r\nab 123").json()["text"] == "ab 123"
    assert post(client, min_confidence=1).json()["accepted"] is False
    assert len(post(client, alternatives=2).json()["alternatives"]) == 2
    found = post(client, encoded(photo(("Gate 47", (60, 200)))), detect=True).json()
    assert [word["text"] for word in found["words"]] == ["Gate", "47"]


def test_a_path_or_a_url_is_never_opened(client, url, tmp_path):
    (path := tmp_path / "secret.png").write_bytes(CROP)
    for name in (str(path), f"{url}/health"):
        assert client.post("/v1/read", data={"image": name}).status_code == 422
    (words := tmp_path / "words.txt").write_text("AB 123")
    assert post(client, lexicon=str(words)).json()["text"] != "AB 123"


@pytest.mark.parametrize(
    ("image", "fields", "status", "cause"),
    [
        (b"text", {}, 422, "not an image"),
        (CROP[:200], {}, 422, "truncated"),
        (
            b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n%%EndComments\n",
            {},
            422,
            "PostScript",
        ),
        (CROP, {"context": "nan"}, 422, "context"),
        (CROP, {"patern": "a"}, 422, "unknown field 'patern'"),
        (CROP, {"min-confidence": 0.5}, 422, "min_confidence"),
        (CROP, {"lexicon": ""}, 422, "lexicon is empty"),
        (CROP, {"pattern": "("}, 422, "pattern"),
        (CROP, {"pattern": "a" * 1001}, 422, "1000"),
        (CROP, {"language": "../en"}, 422, "no word list"),
        (bytes(limits.MAX_BYTES), {}, 413, "40,000,000 bytes"),
        (encoded(Image.new("1", (9000, 8000))), {}, 413, "65,000,000 pixels"),
    ],
    ids=range(12),
)
def test_a_bad_request_gets_its_cause_in_json(client, image, fields, status, cause):
    answer = post(client, image, **fields)
    assert answer.status_code == status
    assert cause in answer.json()["error"]
    assert post(client).json()["text"] == "AB 123"


def test_a_body_of_no_stated_length_is_held_to_the_limit(client):
    head = b'--b\r\nContent-Disposition: form-data; name="image"; filename="a"\r\n\r\n'
    chunks = iter([head, *[bytes(1_000_000)] * 41])
    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    assert client.post("/v1/read", content=chunks, headers=headers).status_code == 413


def test_waiting_requests_are_batched_by_their_settings_and_a_full_queue_refuses():
    batches, go = [], threading.Event()

    def work(settings, images):
        go.wait()
        batches.append((settings, sorted(images)))
        return [image * 2 for image in images]

    async def scene():
        lane = Lane(work, limit=3, batch=8, seconds=60)
        tasks = [asyncio.create_task(lane.read("a", b"0"))]
        await asyncio.sleep(0.01)
        tasks += [asyncio.create_task(lane.read(s, b"%d" % n)) for n, s in enumerate("aba", 1)]
        await asyncio.sleep(0.01)
        with pytest.raises(HTTPException, match="503"):
            try:
                await asyncio.wait_for(lane.read("a", b"4"), 5)
            finally:
                go.set()
        return await asyncio.gather(*tasks)

    assert asyncio.run(scene()) == [b"00", b"11", b"22", b"33"]
    assert batches == [("a", [b"0"]), ("a", [b"1", b"3"]), ("b", [b"2"])]


def test_a_second_image_and_options_in_the_url_are_refused(client):
    twice = client.post("/v1/read", files=[("image", CROP), ("image", CROP)])
    assert "more than once" in twice.json()["error"]
    assert client.post("/v1/read?context=0", files={"image": CROP}).status_code == 422


def in_process(**request):
    """Post to a server of this process, which has no detector."""

    async def send():
        transport = httpx.ASGITransport(build_app(Reader(), 0))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            return await client.post("/v1/read", **request)

    return asyncio.run(send())


def test_no_request_starts_a_download(monkeypatch):
    monkeypatch.delattr("literatim.models.hub.Published.fetch")
    best = in_process(files={"image": CROP}, data={"effort": "best"})
    assert (best.status_code, "--second-model ppocr" in best.json()["error"]) == (503, True)
    assert in_process(files={"image": CROP}, data={"detect": True}).status_code == 200


def test_a_stalled_upload_is_ended(monkeypatch):
    async def stalling():
        yield b'--b\r\nContent-Disposition: form-data; name="image"; filename="a"\r\n\r\n'
        await asyncio.Event().wait()

    monkeypatch.setattr(limits, "MAX_STALL_SECONDS", 0.05)
    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    assert in_process(content=stalling(), headers=headers).status_code == 408


def test_a_search_has_a_deadline(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CROP_SECONDS", -1)
    assert in_process(files={"image": CROP}, data={"pattern": ".*"}).status_code == 504


def test_work_stops_when_its_client_has_gone_and_a_failure_stays_with_its_own_request():
    started, done = threading.Event(), []

    def work(_, images):
        while images == [b"endless"]:
            started.set()
            check_deadline()
            time.sleep(0.001)
        if b"fatal" in images:
            raise DeadlineError
        done.extend(images)
        return images

    async def scene():
        lane = Lane(work, limit=9, batch=8, seconds=3600)
        running = asyncio.create_task(lane.read("", b"endless"))
        await asyncio.to_thread(started.wait)
        names = (b"unwanted", b"fatal", b"fine")
        unwanted, *others = [asyncio.create_task(lane.read("", name)) for name in names]
        await asyncio.sleep(0)
        unwanted.cancel()
        running.cancel()
        return await asyncio.gather(*others, return_exceptions=True)

    fatal, fine = asyncio.run(scene())
    assert isinstance(fatal, DeadlineError)
    assert done == [fine] == [b"fine"]
