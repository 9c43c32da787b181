"""TIFF files, as tifffile and libtiff write them, come back with the same samples and scale."""

import json
import struct

import numpy as np
import pytest
import tifffile
from PIL import Image
from stacks import luminance, noise, opened, refused, write_micromanager
from videos import overwrite, read

TYPES = "u1 u2 u4 u8 i1 i2 i4 i8 f2 f4 f8".split()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "movie.tif"


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("dtype", TYPES)
def test_every_sample_type_keeps_its_values(path, dtype, order):
    frames = noise((5, 37, 45), dtype)
    if dtype[0] == "f":
        frames[1, 2, :4] = np.nan, 60000, 0, 1e-7
    for layout in ({}, {"compression": "zlib", "tile": (16, 32), "bigtiff": True}):
        tifffile.imwrite(path, frames, byteorder=order, photometric="minisblack", **layout)
        movie = opened(path)
        assert movie.frames.dtype == (dtype if dtype in ("u1", "u2") else "f4")
        assert movie.info["bit_depth"] == 8 * frames.itemsize
        np.testing.assert_array_equal(movie.frames, frames.astype(movie.frames.dtype))


@pytest.mark.parametrize("bits", [1, 2, 4, 7, 10, 12, 14, 20, 31])
def test_packed_samples(path, bits):
    frames = noise((2, 9, 13), "u4") >> (32 - bits)
    dtype = "u1" if bits <= 8 else "u2" if bits <= 16 else "u4"
    planes = (frames[..., None] >> np.arange(bits - 1, -1, -1) & 1).reshape(2, 9, -1)
    rows = np.packbits(planes.astype("u1"), axis=-1)
    tifffile.imwrite(path, rows, metadata=None, photometric="minisblack")
    with tifffile.TiffFile(path, mode="r+") as file:
        for page in list(file.pages):
            page.tags["ImageWidth"].overwrite(13)
            page.tags["BitsPerSample"].overwrite(bits)
    movie = opened(path)
    assert movie.info["bit_depth"] == bits
    np.testing.assert_array_equal(movie.frames, frames.astype(dtype if bits <= 16 else "f4"))


@pytest.mark.parametrize("width", [45, 128])
@pytest.mark.parametrize("compression", ["lzw", "zlib", "packbits", "zstd", "lzma", "lerc"])
def test_compressions(path, compression, width):
    frames = noise((2, 37, width), "u2")
    predictor = compression not in ("packbits", "lerc")
    tifffile.imwrite(path, frames, compression=compression, predictor=predictor, rowsperstrip=8)
    np.testing.assert_array_equal(opened(path).frames, frames)


@pytest.mark.parametrize(
    "layout",
    [{}, {"rowsperstrip": 5, "compression": "lzw"}, {"tile": (16, 16)}, {"byteorder": ">"}],
)
@pytest.mark.parametrize("planar", ["contig", "separate"])
@pytest.mark.parametrize(("dtype", "samples"), [("u1", 3), ("u2", 4), ("i2", 3)])
def test_colour_becomes_luminance_unless_a_channel_is_chosen(path, dtype, samples, planar, layout):
    frames = noise((2, 21, 35, samples), dtype)
    stored = frames if planar == "contig" else np.moveaxis(frames, -1, 1)
    tifffile.imwrite(path, stored, photometric="rgb", planarconfig=planar, **layout)
    movie = opened(path)
    assert movie.info["channels"] == 3
    np.testing.assert_allclose(movie.frames, luminance(frames), atol=1)
    np.testing.assert_array_equal(opened(path, "--channel", 2).frames, frames[..., 2])


@pytest.mark.parametrize("compression", ["jpeg", "webp"])
def test_lossy_colour(path, compression):
    ramp = np.add.outer(np.arange(48), np.arange(64))[..., None] * [1, 2, 0.5]
    tifffile.imwrite(path, ramp.astype("u1"), photometric="rgb", compression=compression)
    np.testing.assert_allclose(opened(path).frames[0], luminance(tifffile.imread(path)), atol=2)


@pytest.mark.parametrize("compression", ["group3", "group4", "tiff_ccitt"])
def test_fax_compressions(path, compression):
    bits = noise((20, 37), "u1") > 200
    Image.fromarray(bits).save(path, compression=compression)
    np.testing.assert_array_equal(opened(path).frames[0], bits)


def test_metamorph_stacks_count_their_planes_in_a_tag(path):
    frames = noise((5, 9, 11), "u2")
    tifffile.imwrite(path, frames[0], metadata=None, extratags=[(33629, 5, 5, (1,) * 10, True)])
    path.write_bytes(path.read_bytes() + frames[1:].tobytes() + bytes(500))
    np.testing.assert_array_equal(opened(path).frames, frames)


def test_cmyk(path):
    inks = noise((9, 11, 4), "u1")
    inks[..., 3] = 0
    tifffile.imwrite(path, inks, photometric="separated")
    np.testing.assert_allclose(opened(path).frames[0], luminance(255 - inks), atol=1)


def test_samples_that_are_not_colours_are_channels(path):
    frames = noise((4, 9, 11, 5), "u2")
    tifffile.imwrite(path, frames, photometric="minisblack", planarconfig="contig")
    assert opened(path).info["channels"] == 5
    np.testing.assert_array_equal(opened(path).frames, frames[..., 0])
    np.testing.assert_array_equal(opened(path, "--channel", 4).frames, frames[..., 4])


def test_min_is_white_becomes_brightness(path):
    frames = noise((2, 9, 11), "u2")
    tifffile.imwrite(path, frames, photometric="miniswhite")
    np.testing.assert_array_equal(opened(path).frames, 65535 - frames)


@pytest.mark.parametrize("imagej", [False, True])
def test_indexed_colours_become_luminance(path, imagej):
    indexes, colours = noise((2, 9, 11), "u1"), noise((3, 256), "u1").astype("u2")
    tifffile.imwrite(path, indexes, colormap=colours * 257, imagej=imagej, metadata={"axes": "TYX"})
    np.testing.assert_allclose(opened(path).frames, luminance(colours.T[indexes]), atol=0.51)


def test_an_imagej_lookup_table_only_tints(path):
    frames, green = noise((2, 9, 11), "u1"), np.outer([0, 256, 0], np.arange(256)).astype("u2")
    tifffile.imwrite(path, frames, colormap=green, imagej=True, metadata={"axes": "TYX"})
    np.testing.assert_array_equal(opened(path).frames, frames)


def test_thumbnails_are_no_frames(path):
    frames = noise((3, 20, 30), "u1")
    with tifffile.TiffWriter(path) as file:
        for frame in frames:
            file.write(frame, metadata=None)
            file.write(frame[::4, ::4], subfiletype=1, metadata=None)
    np.testing.assert_array_equal(opened(path).frames, frames)


@pytest.mark.parametrize(
    ("kind", "axes"),
    [("imagej", "TZC"), ("ome", "TZC"), ("ome", "CTZ"), ("ome", "ZCT"), ("shaped", "CZT")],
)
def test_hyperstacks(path, kind, axes):
    planes = noise((5, 4, 2, 9, 11), "u2")
    stored = planes.transpose(*map("TZC".index, axes), 3, 4)
    options = {kind: True, "metadata": {"axes": axes + "YX"}, "photometric": "minisblack"}
    tifffile.imwrite(path, stored, **options)
    movie = opened(path)
    assert (movie.info["channels"], movie.info["slices"]) == (2, 4)
    np.testing.assert_array_equal(movie.frames, planes[:, 0, 0])
    np.testing.assert_array_equal(opened(path, "--channel=1", "--slice=3").frames, planes[:, 3, 1])
    np.testing.assert_array_equal(opened(path, "--slice=max").frames, planes[:, :, 0].max(axis=1))
    assert "no channel 2" in refused(path, "--channel=2", status=2)
    assert "no slice 4" in refused(path, "--slice=4", status=2)
    assert "no position 1" in refused(path, "--position=1", status=2)


@pytest.mark.parametrize("kind", ["imagej", "ome"])
def test_slices_without_time_are_a_movie_and_channels_never(path, kind):
    planes = noise((6, 2, 9, 11), "f4")
    planes[0, 0, 0, 0] = np.nan
    tifffile.imwrite(path, planes, metadata={"axes": "ZCYX"}, **{kind: True})
    np.testing.assert_array_equal(opened(path).frames, planes[:, 0])
    np.testing.assert_array_equal(opened(path, "--slice=max").frames[0], np.nanmax(planes, 0)[0])
    tifffile.imwrite(path, planes[0], metadata={"axes": "CYX"}, **{kind: True})
    np.testing.assert_array_equal(opened(path).frames, planes[:1, 0])


def test_unnamed_dimensions_are_explained(path):
    planes = noise((6, 2, 9, 11), "u1")
    tifffile.imwrite(path, planes)
    movie = opened(path)
    np.testing.assert_array_equal(movie.frames, planes[:, 0])
    assert "6 frames, 1 slices and 2 channels" in movie.messages


def test_scanimage_channels(path):
    pages = noise((6, 9, 11), "i2")
    software = "SI.LINE_FORMAT_VERSION = 1\nSI.hChannels.channelSave = [1;3]\n"
    tifffile.imwrite(path, pages, software=software, metadata=None)
    np.testing.assert_array_equal(opened(path, "--channel=1").frames, pages[1::2])


@pytest.mark.parametrize(
    ("lines", "resolution", "size", "interval", "source"),
    [
        ("unit=\\u00B5m\nfinterval=0.25", 4, 0.25, 0.25, "acquisition"),
        ("unit=nm\nfinterval=40\ntunit=ms\nfps=7", 0.01, 0.1, 0.04, "acquisition"),
        ("unit=mm\r\nfinterval=5\r\ntunit=min\r", 500, 2, 300, "acquisition"),
        ("unit=\xb5m\nfps=20", 2, 0.5, 0.05, "playback"),
        ("unit=pixel\nfinterval=1\ntunit=frame", 2, None, None, None),
        ("unit=inch\nfinterval=0", 300, None, None, None),
        ("zunit=um", 2, None, None, None),
    ],
)
def test_imagej_calibration(path, lines, resolution, size, interval, source):
    description = f"ImageJ=1.54f\nimages=2\nslices=2\n{lines}\n".encode("latin-1")
    options = {"resolution": (resolution, resolution), "resolutionunit": 1, "metadata": None}
    tifffile.imwrite(path, noise((2, 9, 11), "u1"), description=description, **options)
    info = opened(path).info
    assert (info["pixel_size_um"], info["interval_s"]) == pytest.approx((size, interval))
    assert info["time_source"] == source


@pytest.mark.parametrize(
    ("resolution", "unit", "size"),
    [(72, 2, None), (300, 2, None), (118.11, 3, None), (5000, 1, None), (1, 3, None)]
    + [(62500, 3, 0.16), (50800, 2, 0.5)],
)
def test_resolution_tags(path, resolution, unit, size):
    tifffile.imwrite(path, noise((9, 11), "u1"), resolution=(resolution,) * 2, resolutionunit=unit)
    assert opened(path).info["pixel_size_um"] == pytest.approx(size)


def test_measured_times_beat_the_nominal_interval(path):
    times = np.array([100, 140, 185, 300, 340.0])
    metadata = {
        "axes": "TCYX",
        "PhysicalSizeX": 160,
        "PhysicalSizeXUnit": "nm",
        "TimeIncrement": 1,
        "TimeIncrementUnit": "min",
    }
    tifffile.imwrite(path, noise((5, 2, 9, 11), "u1"), ome=True, metadata=metadata)
    assert opened(path).info["interval_s"] == 60
    metadata["Plane"] = {"DeltaT": np.repeat(times, 2).tolist(), "DeltaTUnit": ["ms"] * 10}
    tifffile.imwrite(path, noise((5, 2, 9, 11), "u1"), ome=True, metadata=metadata)
    assert opened(path).info["pixel_size_um"] == pytest.approx(0.16)
    assert [frame.time for frame in read(path).frames] == pytest.approx((times - 100) / 1000)


def test_ome_positions_may_differ_and_the_file_be_renamed(path):
    first, second = noise((5, 9, 11), "u1"), noise((2, 2, 12, 14, 3), "u2")
    with tifffile.TiffWriter(path, ome=True) as file:
        file.write(first, metadata={"axes": "TYX", "PhysicalSizeX": 1.5})
        file.write(second, photometric="rgb", metadata={"axes": "TCYXS", "PhysicalSizeX": 2.5})
    np.testing.assert_array_equal(opened(path).frames, first)
    movie = opened(path, "--position=1", "--channel=4")
    np.testing.assert_array_equal(movie.frames, second[:, 1, ..., 1])
    assert (movie.info["positions"], movie.info["pixel_size_um"]) == (2, 2.5)


def write_ome_set(folder, planes, companion=False):
    """A file for each position and channel of (position, channel, time, y, x)."""
    xml = '<?xml version="1.0"?><OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06">'
    pointer = xml + '<BinaryOnly MetadataFile="set.companion.ome"/></OME>'
    for position, channels in enumerate(planes):
        xml += '<Image><Pixels DimensionOrder="XYZTC" SizeZ="1" SizeC="2" SizeT="5">'
        for channel in range(len(channels)):
            xml += f'<TiffData FirstC="{channel}" IFD="0" PlaneCount="5">'
            xml += f'<UUID FileName="a&amp;b {position}{channel}.ome.tif">urn:</UUID></TiffData>'
        xml += "</Pixels></Image>"
    xml += "</OME>"
    (folder / "set.companion.ome").write_text(xml)
    for place in np.ndindex(planes.shape[:2]):
        path = folder / "a&b {}{}.ome.tif".format(*place)
        description = pointer if companion else xml
        tifffile.imwrite(path, planes[place], description=description, metadata=None)


@pytest.mark.parametrize("companion", [False, True])
def test_ome_across_files(tmp_path, companion, spiraltrack):
    planes = noise((3, 2, 5, 9, 11), "u2")
    write_ome_set(tmp_path, planes, companion)
    for start in (tmp_path, tmp_path / "a&b 10.ome.tif"):
        movie = opened(start, "--position=2", "--channel=1")
        np.testing.assert_array_equal(movie.frames, planes[2, 1])
    assert "holds position 1" in movie.messages
    spiraltrack("filter", start, "-o", tmp_path / "a&b 21.ome.tif", status=1)

    for channel in (0, 1):
        (tmp_path / f"a&b 0{channel}.ome.tif").unlink()
    assert "a&b 00.ome.tif”, which is missing" in refused(start)
    for channel in (0, 1):
        (tmp_path / f"a&b 2{channel}.ome.tif").unlink()
    np.testing.assert_array_equal(opened(start).frames, planes[1, 0])


def test_damaged_ome_xml_is_refused(path):
    description = '<?xml version="1.0"?><OME><Image><Pixels SizeC="2" Size'
    tifffile.imwrite(path, noise((6, 9, 11), "u1"), description=description, metadata=None)
    assert "OME-XML" in refused(path)


def test_ndtiff(tmp_path):
    planes = noise((4, 2, 3, 2, 9, 11), "u2")
    pages = []
    for time, position, z, channel in np.ndindex(planes.shape[:4]):
        axes = {"channel": ("GFP", "DAPI")[channel], "z": z - 1, "time": time, "row": position}
        note = {"Core-Note": '"Axes": {', "ElapsedTime-ms": 70 + 10 * time**2 + z, "Axes": axes}
        pages.append((planes[time, position, z, channel], note | {"PixelSizeUm": 0.65}))
    folder = tmp_path / "Full resolution"
    folder.mkdir()
    write_micromanager(folder / "run_NDTiffStack.tif", pages[:29])
    write_micromanager(folder / "run_NDTiffStack_1.tif", pages[29:])
    for start in (tmp_path, folder / "run_NDTiffStack_1.tif"):
        movie = opened(start, "--position=1", "--channel=1", "--slice=2")
        np.testing.assert_array_equal(movie.frames, planes[:, 1, 2, 1])
        assert movie.info["pixel_size_um"] == 0.65
    assert [frame.time for frame in read(start).frames] == pytest.approx([0, 0.01, 0.04, 0.09])


def test_micromanager_after_a_crash_has_no_ome_xml(tmp_path):
    planes = noise((5, 2, 9, 11), "u2")
    places = [place for place in np.ndindex(5, 2) if place not in ((2, 1), (4, 1))]
    pages = [(planes[t, c], {"FrameIndex": t, "ChannelIndex": str(c)}) for t, c in places]
    path = tmp_path / "run_MMStack_Pos0.ome.tif"
    write_micromanager(path, pages)
    np.testing.assert_array_equal(opened(path).frames, planes[:, 0])
    reading = read(path, "--channel", 1)
    assert (len(reading.frames), reading.damaged) == (4, [2])


@pytest.mark.parametrize("kind", ["imagej", "shaped"])
def test_one_directory_for_all_planes(path, kind):
    planes = noise((7, 2, 9, 11), "u2")
    options = {kind: True, "truncate": True, "byteorder": ">", "metadata": {"axes": "TCYX"}}
    tifffile.imwrite(path, planes, **options)
    movie = opened(path, "--channel=1")
    np.testing.assert_array_equal(movie.frames, planes[:, 1])
    assert "planes" not in movie.messages


def test_planes_past_4_gb(path, spiraltrack):
    description = "ImageJ=1.54f\nimages=1100\nframes=1100\n"
    frame = noise((2048, 2048), "u1")
    tifffile.imwrite(path, np.zeros_like(frame), description=description, metadata=None)
    with tifffile.TiffFile(path) as file:
        overwrite(path, file.pages[0].dataoffsets[0] + 1099 * frame.size, frame.tobytes())
    spiraltrack("filter", path, "--frames=1099:1099", "-o", path.with_name("last.tif"))
    np.testing.assert_array_equal(tifffile.imread(path.with_name("last.tif")), frame)


@pytest.mark.parametrize("layout", [{}, {"contiguous": True}, {"compression": "lzw"}])
def test_a_header_that_claims_too_many_planes(path, layout):
    planes = noise((8, 9, 11), "u1")
    description = "ImageJ=1.54f\nimages=2000000000\nchannels=2\nframes=1000000000\n"
    with tifffile.TiffWriter(path) as file:
        for plane in planes:
            file.write(plane, description=description, metadata=None, **layout)
    movie = opened(path)
    np.testing.assert_array_equal(movie.frames, planes[::2])
    assert "only 8 of" in movie.messages


@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"imagej": True, "metadata": {"axes": "TYX"}},
        {"compression": "zlib"},
        {"metadata": None},
    ],
)
def test_a_file_cut_short_gives_the_frames_that_it_has(path, layout):
    frames = noise((10, 40, 50), "u2")
    tifffile.imwrite(path, frames, **layout)
    with tifffile.TiffFile(path) as file:
        start = file.pages[6].dataoffsets[0]
    whole = path.read_bytes()
    path.write_bytes(whole[: start + 100])
    movie = opened(path)
    np.testing.assert_array_equal(movie.frames, frames[:6])
    assert "cut short" in movie.messages
    for length in (6, 30, 1000):
        path.write_bytes(whole[:length])
        assert "movie.tif" in refused(path)


def test_a_cut_that_takes_the_ome_xml_is_refused(path):
    planes = noise((5, 2, 9, 11), "u1")
    tifffile.imwrite(path, planes, ome=True, compression="zlib", metadata={"axes": "TCYX"})
    path.write_bytes(path.read_bytes()[:-900])
    assert "description" in refused(path)


@pytest.mark.parametrize("compression", ["zlib", "lzw", "jpeg"])
def test_a_damaged_page_is_marked(path, compression):
    tifffile.imwrite(path, noise((6, 40, 50), "u1"), compression=compression)
    sound = read(path).sums
    with tifffile.TiffFile(path) as file:
        overwrite(path, file.pages[3].dataoffsets[0] + 700, b"\xff\xd3\xff\xff" * 20)
    reading = read(path)
    assert reading.damaged == [3]
    assert reading.sums[4:] == sound[4:]


@pytest.mark.parametrize("damaged", [2, 5, 7])
def test_a_damaged_directory_keeps_the_later_frames_numbers(path, damaged):
    with tifffile.TiffWriter(path) as file:
        for frame in noise((9, 16, 16), "u1"):
            file.write(frame, metadata=None, software=False)
    sound = read(path).sums
    with tifffile.TiffFile(path) as file:
        overwrite(path, file.pages[damaged].offset, bytes(200))
    reading = read(path)
    assert reading.damaged == [damaged]
    assert reading.sums[damaged + 1 :] == sound[damaged + 1 :]


def test_directories_in_a_circle(path):
    frames = noise((5, 9, 11), "u1")
    tifffile.imwrite(path, frames)
    with tifffile.TiffFile(path) as file:
        last, target = file.pages[4], file.pages[1].offset
        overwrite(path, last.offset + 2 + 12 * len(last.tags), struct.pack("<I", target))
    np.testing.assert_array_equal(opened(path).frames, frames)


def test_a_page_of_another_size_is_named(path):
    with tifffile.TiffWriter(path) as file:
        for width in (11, 11, 12):
            file.write(noise((9, width), "u1"), metadata=None)
    assert "Page 2 of" in refused(path)


@pytest.mark.parametrize(
    ("tag", "value", "words"),
    [("ImageWidth", 40000, "limits"), ("Compression", 34712, "compression 34712")],
)
def test_what_cannot_be_read_is_refused(path, tag, value, words):
    tifffile.imwrite(path, noise((9, 11), "u1"))
    with tifffile.TiffFile(path, mode="r+") as file:
        file.pages[0].tags[tag].overwrite(value)
    assert words in refused(path)


def public_frames(path):
    """What tifffile reads, as (channel, frame, y, x), with the luminance of colour first."""
    with tifffile.TiffFile(path) as file:
        series, page = file.series[0], file.pages[0]
        planes, axes = series.asarray(), series.axes
        if page.photometric == tifffile.PHOTOMETRIC.MINISWHITE:
            planes = 2**page.bitspersample - 1 - planes.astype(int)
        indexed = page.photometric == tifffile.PHOTOMETRIC.PALETTE and not file.is_imagej
        if indexed:
            planes, axes = page.colormap.T[planes] >> 8, axes + "S"
        colour = indexed or page.photometric in (2, 6)
    if "R" in axes:
        planes, axes = planes.take(0, axes.index("R")), axes.replace("R", "")
    channel = max(axes.find("C"), axes.find("S"))
    planes = np.moveaxis(planes, channel, 0) if channel >= 0 else planes[None]
    planes = planes.reshape(len(planes), -1, *planes.shape[-2:])
    return luminance(np.moveaxis(planes, 0, -1)) if colour else planes[0], planes


def test_public_files(data):
    paths = sorted(data.glob("formats/tiff-*/*"))
    assert len(paths) >= 28
    for path in paths:
        default, channels = public_frames(path)
        lossy = "jpeg" in path.name
        tolerance = 0.51 if default.dtype == float else 0
        movie = opened(path)
        assert movie.info["channels"] == len(channels), path
        np.testing.assert_allclose(movie.frames, default, atol=tolerance + lossy, err_msg=path)
        last = opened(path, "--channel", len(channels) - 1).frames
        np.testing.assert_allclose(last, channels[-1], atol=2 * lossy, err_msg=path)


def test_public_micromanager_file_with_and_without_its_xml(data, tmp_path, spiraltrack):
    (original,) = data.glob("formats/tiff-micromanager-ome/*")
    stripped = tmp_path / "stripped.tif"
    stripped.write_bytes(original.read_bytes().replace(b"<OME ", b"<ABC "))
    for path in (original, stripped):
        movie = opened(path, "--position=1")
        np.testing.assert_array_equal(movie.frames, tifffile.imread(original)[:, 1])
        info = json.loads(spiraltrack("info", path, "--json").stdout)
        assert (info["positions"], info["pixel_size_um"]) == (2, 5.2304)
        assert [frame.time for frame in read(path).frames[:3]] == pytest.approx([0, 3.916, 8.909])
