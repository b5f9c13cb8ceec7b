import gzip

from towerkeeper.recordings.buffer import SampleBuffer
from towerkeeper_hw.samples import ImuSample, LoadSample


def fill(buffer, seconds, still_at=()):
    for second in range(seconds):
        samples = [LoadSample(second + n / 80, (7919 * n * second) % 101) for n in range(80)]
        buffer.add(samples, still_s=5.0 * (second in still_at))
    return buffer


def test_samples_come_back_as_they_went_in():
    samples = [
        ImuSample(1.0, 0.5, -0.25, 1.0, 3.5, 0.0, -7.25),
        LoadSample(1.5, -8_000_001),
        LoadSample(4, 2),
    ]
    buffer = SampleBuffer()
    buffer.add(samples)
    buffer.add([LoadSample(4.5, 3)])

    assert list(buffer.samples()) == [*samples, (4.5, 3)]
    assert list(buffer.samples(after=4)) == [(4.5, 3)]
    assert gzip.decompress(b"".join(buffer.excerpt()[0]["load.csv.gz"])).split()[0] == b"time_s,counts"


def test_the_oldest_samples_go_at_the_limit():
    files, start, end = fill(SampleBuffer(max_bytes=20_000), 300).excerpt()

    assert 15_000 < sum(map(len, files["load.csv.gz"])) < 21_000
    assert (start > 200, end) == (True, 299 + 79 / 80)


def test_an_excerpt_begins_where_the_table_was_still():
    _, start, end = fill(SampleBuffer(), 100, still_at=range(48, 51)).excerpt(60, 70)

    assert (start, 70 <= end < 73) == (48, True)
