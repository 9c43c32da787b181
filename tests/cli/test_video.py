"""Videos give FFmpeg's own frames, at full depth and with their times, however they are reached."""

import json
import socket
import struct
import subprocess

import numpy as np
import pytest
from videos import X264, X265, decoded_sums, encode, ffmpeg, packets, read, scene, sums

CODED = {
    "b-frames.mp4": X264,
    "open-gop.mp4": X264 + ":open-gop=1",
    "open-gop.mkv": X264 + ":open-gop=1",
    "open-gop.ts": X264 + ":open-gop=1",
    "intra-refresh.mp4": "-c:v libx264 -pix_fmt yuv420p -x264-params intra-refresh=1:keyint=10",
    "fragmented.mp4": X264 + " -movflags frag_keyframe+empty_moov",
    "interlaced.mp4": X264 + ":interlaced=1",
    "one-keyframe.mp4": "-c:v libx264 -pix_fmt yuv420p -g 1000",
    "monochrome.mp4": "-c:v libx264 -pix_fmt gray -g 10",
    "ten-bit.mp4": "-c:v libx264 -pix_fmt yuv444p10le -g 10",
    "b-frames.avi": X264,
    "b-frames.flv": X264,
    "bare.h264": X264,
    "hevc.mp4": X265,
    "bare.hevc": X265,
    "mpeg4.avi": "-c:v mpeg4 -g 9 -bf 2",
    "packed.avi": "-c:v libxvid -g 9 -bf 2",
    "mpeg2.mpg": "-c:v mpeg2video -g 9 -bf 2",
    "vp8.webm": "-c:v libvpx -g 10",
    "vp9.webm": "-c:v libvpx-vp9 -pix_fmt yuv420p -g 10 -cpu-used 8",
    "wmv.wmv": "-c:v wmv2 -g 10",
    "mjpeg.avi": "-c:v mjpeg",
    "prores.mov": "-c:v prores",
}


def info(spiraltrack, path, *options):
    return json.loads(spiraltrack("info", "--json", path, *options).stdout)


def assert_reached_in_every_way(path, truth):
    whole = read(path, "--threads=1")
    assert whole.sums == truth
    assert not whole.damaged and not whole.warnings
    assert read(path, "--threads=5", "--batch=7").sums == truth
    assert read(path, "--first=19", "--step=3", "--threads=4", "--budget=100").sums == truth[19::3]
    backwards = read(path, "--first=-1", "--last=0", "--step=-1", "--budget=32", "--threads=2")
    assert backwards.sums == truth[::-1]
    return whole


@pytest.mark.parametrize("name", CODED)
def test_seeking_gives_the_frames_of_sequential_decoding(tmp_path, name):
    path = encode(tmp_path / name, scene(), CODED[name])
    truth = decoded_sums(path)
    if name == "packed.avi":  # Xvid stores its delay as two dropped frames
        truth = truth[:1] * 2 + truth
    whole = assert_reached_in_every_way(path, truth)
    assert [frame.time for frame in whole.frames] == pytest.approx(np.arange(48) / 25)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("edit-list.mp4", ["-ss", 0.5]),
        ("cut-open.mkv", ["-ss", 0.5]),
        ("copied.avi", []),
    ],
)
def test_copied_streams(tmp_path, name, options):
    whole = encode(tmp_path / "whole.mp4", scene(), X264 + ":open-gop=1")
    ffmpeg(*options, "-i", whole, "-c", "copy", tmp_path / name)
    truth = decoded_sums(tmp_path / name)
    assert truth == decoded_sums(whole)[-len(truth) :]
    assert read(tmp_path / name, "--threads=4").sums == truth
    assert (
        read(tmp_path / name, "--first=-1", "--last=0", "--step=-1", "--budget=32").sums
        == truth[::-1]
    )


def test_stamps_in_decoding_order(tmp_path):
    bare = encode(tmp_path / "bare.h264", scene(), X264)
    ffmpeg("-i", bare, "-c", "copy", tmp_path / "wrapped.mp4")
    assert_reached_in_every_way(tmp_path / "wrapped.mp4", decoded_sums(bare))


def test_joined_recordings_keep_their_order(tmp_path):
    options = X264 + " -mpegts_flags initial_discontinuity"
    parts = [encode(tmp_path / f"{i}.ts", scene(24, seed=i), options) for i in range(2)]
    joined = tmp_path / "joined.ts"
    joined.write_bytes(b"".join(part.read_bytes() for part in parts))
    reading = read(joined)
    assert reading.sums == decoded_sums(parts[0]) + decoded_sums(parts[1])
    assert [frame.time for frame in reading.frames] == pytest.approx(np.arange(48) / 25)


@pytest.mark.parametrize(
    ("name", "bits", "options"),
    [
        ("raw.avi", 8, "-c:v rawvideo"),
        ("png.avi", 8, "-c:v png"),
        ("tiff.mov", 8, "-c:v tiff"),
        ("grey.y4m", 8, ""),
        ("qtrle.mov", 8, "-c:v qtrle -pix_fmt rgb24 -g 10"),
        ("ffv1.avi", 16, "-c:v ffv1"),
        ("ffv1.mkv", 12, "-c:v ffv1 -level 3"),
        ("hevc.mkv", 10, "-c:v libx265 -x265-params lossless=1:log-level=none"),
        ("big-endian.nut", 16, "-c:v rawvideo -pix_fmt gray16be"),
    ],
)
def test_lossless_videos_keep_every_bit(spiraltrack, tmp_path, name, bits, options):
    frames = scene(30, width=90, bits=bits)
    path = encode(tmp_path / name, frames, options, "gray" if bits == 8 else f"gray{bits}le")
    assert_reached_in_every_way(path, sums(frames))
    assert info(spiraltrack, path)["bit_depth"] == bits


def luminance(rgb):
    return ((rgb.astype(np.int64) @ [19595, 38470, 7471] + 32768) >> 16).astype(rgb.dtype)


@pytest.mark.parametrize(
    ("name", "bits", "options"),
    [
        ("bgr.avi", 8, "-c:v rawvideo -pix_fmt bgr24"),
        ("bgra.avi", 8, "-c:v rawvideo -pix_fmt bgra"),
        ("argb.mov", 8, "-c:v qtrle -pix_fmt argb"),
        ("planes.avi", 8, "-c:v utvideo -pix_fmt gbrp"),
        ("deep.mov", 16, "-c:v png -pix_fmt rgb48be"),
    ],
)
def test_colour_becomes_luminance_or_a_channel(tmp_path, name, bits, options):
    rgb = np.stack([scene(3, width=92, bits=bits, seed=i) for i in range(3)], axis=-1)
    assert np.abs(luminance(rgb) - rgb @ [0.299, 0.587, 0.114]).max() < 1
    path = encode(tmp_path / name, rgb, options, "rgb24" if bits == 8 else "rgb48le")
    for level in ("c", "avx2", "avx512"):
        assert read(path, env={"SPIRALTRACK_CPU": level}).sums == sums(luminance(rgb))
    for channel in range(3):
        assert read(path, f"--channel={channel}").sums == sums(rgb[..., channel])


def test_channels_of_luma_videos(spiraltrack, tmp_path):
    grey = encode(tmp_path / "grey.mp4", scene(3), X264)
    assert info(spiraltrack, grey)["channels"] == 1
    assert read(grey, "--channel=0").sums == decoded_sums(grey)
    rgb = np.stack([scene(3, seed=i) for i in range(3)], axis=-1)
    colour = encode(tmp_path / "colour.mkv", rgb, "-c:v ffv1 -pix_fmt yuv444p", "rgb24")
    assert info(spiraltrack, colour)["channels"] == 3
    exact = "scale=flags=bilinear+full_chroma_int+accurate_rnd+bitexact,format=gbrp,extractplanes=b"
    assert read(colour, "--channel=2").sums == decoded_sums(colour, exact)
    assert "no channel 3" in spiraltrack("info", colour, "--channel", 3, status=2).stderr


def chunk(tag, body):
    return tag + struct.pack("<I", len(body)) + body + b"\0" * (len(body) % 2)


def write_palette_avi(path, frames, palette):
    """Bottom-up rows padded to four bytes, as ImageJ writes them. None is a dropped frame."""
    height, width = frames[0].shape
    images = [
        b"" if f is None else np.pad(f[::-1], ((0, 0), (0, -width % 4))).tobytes() for f in frames
    ]
    count, size = len(frames), len(images[0])
    main = struct.pack("<14I", 100000, 0, 0, 16, count, 0, 1, 0, width, height, 0, 0, 0, 0)
    stream = b"vidsDIB " + struct.pack("<12I", 0, 0, 0, 1, 10, 0, count, 0, 0, 0, 0, 0)
    bitmap = struct.pack("<IiiHHIIiiII", 40, width, height, 1, 8, 0, size, 0, 0, 256, 0)
    bitmap += np.pad(palette[:, ::-1], ((0, 0), (0, 1))).tobytes()
    streams = chunk(b"LIST", b"strl" + chunk(b"strh", stream) + chunk(b"strf", bitmap))
    movie, index = b"movi", b""
    for image in images:
        index += b"00db" + struct.pack("<3I", 16, len(movie), len(image))
        movie += chunk(b"00db", image)
    header = chunk(b"LIST", b"hdrl" + chunk(b"avih", main) + streams)
    path.write_bytes(
        chunk(b"RIFF", b"AVI " + header + chunk(b"LIST", movie) + chunk(b"idx1", index))
    )
    return path


GREY_PALETTE = np.repeat(np.arange(256, dtype=np.uint8)[:, None], 3, axis=1)


def test_palette_avi(tmp_path):
    frames = scene(30, width=93)
    assert_reached_in_every_way(
        write_palette_avi(tmp_path / "a.avi", frames, GREY_PALETTE), sums(frames)
    )
    palette = np.random.default_rng(1).integers(0, 256, (256, 3), dtype=np.uint8)
    path = write_palette_avi(tmp_path / "b.avi", frames, palette)
    assert_reached_in_every_way(path, sums(luminance(palette)[frames]))
    assert read(path, "--channel=2").sums == sums(palette[frames, 2])


def test_dropped_avi_frames_repeat_the_one_before(tmp_path):
    a, b, c = scene(3)
    path = write_palette_avi(tmp_path / "drops.avi", [a, b, None, None, c, None], GREY_PALETTE)
    for batch in (1, 2, 6):
        reading = read(path, f"--batch={batch}")
        assert reading.sums == sums([a, b, b, b, c, c])
        assert [frame.repeated for frame in reading.frames] == [0, 0, 1, 1, 0, 1]
        assert not reading.warnings


def test_a_frame_that_differs_in_its_last_pixel_is_not_repeated(tmp_path):
    frames = np.repeat(scene(1, width=93), 3, axis=0)
    frames[1:, -1, -1] ^= 1
    reading = read(write_palette_avi(tmp_path / "a.avi", frames, GREY_PALETTE))
    assert [frame.repeated for frame in reading.frames] == [0, 0, 1]


@pytest.mark.parametrize(
    ("matrix", "show"),
    [
        ((0, 1, -1, 0), lambda frame: np.rot90(frame, -1)),
        ((-1, 0, 0, -1), lambda frame: np.rot90(frame, 2)),
        ((0, -1, 1, 0), np.rot90),
        ((-1, 0, 0, 1), np.fliplr),
    ],
)
def test_rotation(tmp_path, matrix, show):
    frames = scene(2, width=70, height=50, bits=16)
    path = encode(tmp_path / "turned.mov", frames, "-c:v png", "gray16le")
    data = bytearray(path.read_bytes())
    a, b, c, d = (value << 16 for value in matrix)
    struct.pack_into(">5i", data, data.rindex(b"tkhd") + 44, a, b, 0, c, d)
    path.write_bytes(data)
    assert read(path).sums == sums(map(show, frames)) == decoded_sums(path, "format=gray16le")


def test_non_square_pixels(spiraltrack, tmp_path):
    path = encode(tmp_path / "wide.mp4", scene(2), "-vf setsar=2 " + X264)
    found = info(spiraltrack, path, "--pixel-size", "1um")
    assert (found["width"], found["pixel_size_um"], found["pixel_height_um"]) == (96, 1, 0.5)


def test_times(spiraltrack, tmp_path):
    uneven = encode(tmp_path / "uneven.mp4", scene(9), "-vf setpts=N*N -vsync passthrough " + X264)
    assert [frame.time for frame in read(uneven).frames] == pytest.approx(np.arange(9) ** 2 / 25)
    rounded = encode(tmp_path / "rounded.mkv", scene(20), X264, rate="30000/1001")
    found = info(spiraltrack, rounded)
    assert (found["interval_s"], found["time_source"]) == (pytest.approx(1.001 / 30), "playback")
    found = info(spiraltrack, rounded, "--fps", 500)
    assert (found["interval_s"], found["time_source"]) == (0.002, "user")


@pytest.mark.parametrize(
    "name", ["a b:c%03d.mp4", "http:видео 細胞.MP4", "concat:x|y", "wrong.tif"]
)
def test_odd_names(spiraltrack, tmp_path, name):
    encode(tmp_path / "plain.mp4", scene(3), X264).rename(tmp_path / name)
    assert json.loads(spiraltrack("info", "--json", name, cwd=tmp_path).stdout)["frames"] == 3


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("missing.mp4", None, "No such file"),
        ("empty.mp4", b"", "is empty"),
        ("notes.txt", b"Notes on the experiment\n" * 200, "not a video"),
        ("notes.mp4", b"Notes on the experiment\n" * 200, "not a video"),
        ("notes.h264", b"Notes on the experiment\n" * 200, "not a video"),
        ("noise.avi", np.random.default_rng(0).bytes(50000), "not a video"),
        ("unfinished.mp4", b"\0\0\0\x10ftypisom\0\0\0\0\0\0\0\0mdat" + bytes(999), "cut short"),
        ("a.nd2", b"\xda\xce\xbe\x0a" + bytes(99), "bfconvert"),
        ("a.czi", b"ZISRAWFILE" + bytes(99), "bfconvert"),
        ("a.lif", b"\x70\0\0\0" + bytes(99), "bfconvert"),
        ("a.seq", b"\xed\xfe\0\0" + bytes(99), "bfconvert"),
        ("huge.y4m", b"YUV4MPEG2 W40000 H16 F25:1 Cmono\nFRAME\n" + bytes(99), "limits"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_are_one_clear_line(spiraltrack, tmp_path, name, content, words):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    (message,) = spiraltrack("info", tmp_path / name, status=1).stderr.splitlines()
    assert words in message and name in message


def test_sound_is_no_video(spiraltrack, tmp_path):
    ffmpeg("-f", "lavfi", "-i", "sine=d=0.1", tmp_path / "tone.wav")
    assert "holds no video" in spiraltrack("info", tmp_path / "tone.wav", status=1).stderr


def test_nothing_reaches_the_network(spiraltrack, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        playlists = {
            "a.m3u8": f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n",
            "a.mp4": f"ffconcat version 1.0\nfile '{url}'\n",
        }
        for name, text in playlists.items():
            (tmp_path / name).write_text(text)
        for path in [url, *(tmp_path / name for name in playlists)]:
            assert "only local files" in spiraltrack("info", path, status=1, timeout=20).stderr
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_public_footage(data):
    cells = read(data / "footage/cardiomyocyte-a/sample_2.avi").frames
    assert (len(cells), sum(frame.repeated for frame in cells)) == (146, 20)
    path = data / "formats/variable-frame-rate/count-video.mp4"
    counting = read(path)
    assert counting.sums == decoded_sums(path)
    base = subprocess.check_output(
        [
            "ffprobe",
            *"-v error -select_streams v -show_entries stream=time_base -of csv=p=0".split(),
            path,
        ]
    )
    stamps = np.sort([packet["pts"] for packet in packets(path)]) / int(
        base.split(b"/")[1].strip(b",\n")
    )
    assert [frame.time for frame in counting.frames] == pytest.approx(stamps - stamps[0])


@pytest.mark.parametrize(
    ("name", "bits", "rate"),
    [("packed_12bpp", 10, 100), ("phantom_v1610", 8, 100), ("phantom_v7_raw_16bpp", 12, 80)],
)
def test_cine_gives_the_cameras_counts(spiraltrack, data, name, bits, rate):
    path = data / f"formats/phantom-cine/{name}.cine"
    raw = path.read_bytes()
    size, truth = 256 * 128 * {8: 8, 10: 10, 12: 16}[bits] // 8, []
    for start in struct.unpack_from("<6q", raw, struct.unpack_from("<I", raw, 32)[0]):
        image = np.frombuffer(raw, np.uint8, size, start + 8)
        if bits == 10:
            counts = np.unpackbits(image).reshape(128, 256, 10) @ (1 << np.arange(9, -1, -1))
            truth.append(counts.astype(np.uint16))
        else:
            truth.append(image.view(np.uint8 if bits == 8 else np.uint16).reshape(128, 256)[::-1])
    reading = read(path)
    assert reading.sums == sums(truth)
    assert [frame.time for frame in reading.frames] == pytest.approx(np.arange(6) / rate, abs=1e-6)
    found = info(spiraltrack, path)
    assert (found["bit_depth"], found["time_source"]) == (bits, "acquisition")
