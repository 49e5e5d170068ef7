"""The one table reader, behind drop, Open, paste and the command line. It goes by content, not by name."""

from dataclasses import replace

from ..base.errors import ClassifuseError
from . import formats, matrices
from .delimited import read_delimited
from .table import Table, TableFile
from .text import code_page_notes, decoded, unpacked
from .workbooks import SIGNATURES, read_workbook

_OTHER_FORMATS = {
    b"MATLAB 7.3": "a MATLAB 7.3 file (save it with -v7)",
    b"\x89HDF": "an HDF5 file",
    b"$FL2": "an SPSS file",
    b"$FL3": "an SPSS file",
    b"<stata_dta>": "a Stata file",
    b"HEADER RECORD*******": "a SAS transport file",
    bytes(12) + b"\xc2\xea\x81\x60": "a SAS file",
    b"RDX2\n": "an R data file",
    b"RDX3\n": "an R data file",
    b"X\n\0\0\0": "an R data file",
    b"ARROW1": "a Feather file",
    b"SQLite format 3": "an SQLite database",
    b"%PDF-": "a PDF",
    **{bytes([0x80, protocol]): "a Python pickle" for protocol in range(2, 6)},
}


def read_table(file: TableFile) -> Table:
    content = unpacked(file)
    for signature, kind in _OTHER_FORMATS.items():
        if content.startswith(signature):
            raise ClassifuseError(f"{file.name} is {kind}, which Classifuse does not read. Save the table as CSV.")
    if content.startswith(b"MATLAB "):
        return matrices.read_matlab(content, file)
    if matrices.is_numpy(content):
        return matrices.read_numpy(content, file)
    if content.startswith(SIGNATURES):
        return read_workbook(content, file)
    if content.startswith(b"PAR1\x15"):
        return formats.read_parquet(content, file)
    if formats.is_libsvm(content):
        return formats.read_libsvm(content, file)
    text, detected = decoded(content, file)
    table = formats.read_arff(text, detected) if formats.is_arff(text) else read_delimited(text, detected)
    return table if file.encoding else replace(table, notes=(*code_page_notes(table), *table.notes))
