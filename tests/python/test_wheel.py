"""The wheel that scripts/install-wheel made, and a tarball of its build, must load on RHEL 8."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

RHEL_8_GLIBC = (2, 28)
PARTS_OF_GLIBC = re.compile(r"(libc|libm|libdl|libpthread|librt|libutil|ld-linux[-\w]*)\.so\.\d+")
# These load only where the machine has the library, and doctor says if it does not.
OPTIONAL = re.compile(r"libclang|libamdhip64|libcuda")


@pytest.fixture(scope="module", params=["wheel", "tarball"])
def binaries(request, tmp_path_factory):
    """What objdump says of each program and library in the package, by file name."""
    build = Path(__file__).parents[2] / "build"
    wheels = sorted((build / "wheel").glob("*.whl"))
    if not wheels:
        pytest.skip("there is no wheel; run scripts/install-wheel")
    unpacked = tmp_path_factory.mktemp("unpacked")
    if request.param == "wheel":
        shutil.unpack_archive(wheels[-1], unpacked, "zip")
    else:
        packed = tmp_path_factory.mktemp("packed")
        # Without DESTDIR, this build would install its Python files in pip's temporary folder.
        command = ["cpack", "-G", "TGZ", "-B", packed, "-D", "CPACK_SET_DESTDIR=ON"]
        subprocess.run(command, cwd=build / "for-wheel", check=True)
        shutil.unpack_archive(next(packed.glob("*.tar.gz")), unpacked)
    found = {}
    for path in unpacked.rglob("*"):
        if path.is_file() and path.read_bytes().startswith(b"\x7fELF"):
            found[path.name] = subprocess.check_output(["objdump", "-p", path], text=True)
    assert "assay-worker" in found
    return found


def test_no_symbol_is_newer_than_rhel_8s(binaries):
    newest = {}
    for name, headers in binaries.items():
        versions = re.findall(r"\bGLIBC_(\d+)\.(\d+)", headers)
        newest[name] = max(((int(major), int(minor)) for major, minor in versions), default=())
    assert newest["assay-worker"]
    assert {name: version for name, version in newest.items() if version > RHEL_8_GLIBC} == {}


def test_no_run_path_leads_to_the_builders_checkout(binaries):
    checkout = str(Path(__file__).parents[2])
    paths = [path for text in binaries.values() for path in re.findall(r"PATH +(\S+)", text)]
    assert paths
    assert [path for path in paths if checkout in path] == []


def test_no_library_takes_the_place_of_one_of_pythons(binaries):
    assert [name for name in binaries if re.match(r"lib(crypto|ssl|sqlite3)\.", name)] == []


def test_every_library_but_glibc_is_in_the_package(binaries):
    needed = {
        library
        for headers in binaries.values()
        for library in re.findall(r"NEEDED +(\S+)", headers)
        if not PARTS_OF_GLIBC.fullmatch(library) and not OPTIONAL.match(library)
    }
    assert "libstdc++.so.6" in needed
    assert needed - binaries.keys() == set()
