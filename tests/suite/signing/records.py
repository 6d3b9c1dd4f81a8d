"""Validates the records in out/ with SPDX's and in-toto's own libraries, and holds them against the unpacked packages."""

import hashlib
from pathlib import Path

from google.protobuf import json_format
from in_toto_attestation.predicates.provenance.v1.provenance_pb2 import Provenance
from in_toto_attestation.v1 import statement_pb2
from in_toto_attestation.v1.statement import Statement
from spdx_tools.spdx.model import ChecksumAlgorithm
from spdx_tools.spdx.parser.parse_anything import parse_file
from spdx_tools.spdx.spdx_element_utils import calculate_package_verification_code
from spdx_tools.spdx.validation.document_validator import validate_full_spdx_document


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


document = parse_file("out/sbom.spdx.json")
assert validate_full_spdx_document(document) == []
files = {file.spdx_id: file for file in document.files}
names = {package.spdx_id: package.name for package in document.packages}
for package in (package for package in document.packages if package.file_name):
    related = [it for it in document.relationships if it.spdx_element_id == package.spdx_id]
    held = [files[it.related_spdx_element_id] for it in related if it.related_spdx_element_id in files]
    listed = {file.name: sum.value for file in held for sum in file.checksums if sum.algorithm == ChecksumAlgorithm.SHA256}
    root = Path("demo" if package.name == "demo" else package.spdx_id.rsplit("-")[-1])
    unpacked = (path for path in root.rglob("*") if path.is_file() and not path.is_symlink())
    assert listed == {f"./{path.relative_to(root)}": sha256(path) for path in unpacked}, package.file_name
    assert package.verification_code == calculate_package_verification_code(held)
    for it in (it for it in related if it.related_spdx_element_id in names):
        print(package.name, it.relationship_type.name, names[it.related_spdx_element_id])

for line in Path("out/provenance.intoto.jsonl").read_text().splitlines():
    statement = json_format.Parse(line, statement_pb2.Statement())
    Statement.copy_from_pb(statement).validate()
    provenance = json_format.ParseDict(json_format.MessageToDict(statement.predicate), Provenance())
    assert statement.predicate_type == "https://slsa.dev/provenance/v1" and provenance.run_details.builder.id
    for subject in statement.subject:
        assert subject.digest["sha256"] == sha256(Path("out", subject.name))
        print(provenance.build_definition.build_type, subject.name)
    for dependency in provenance.build_definition.resolved_dependencies:
        if "gitCommit" in dependency.digest:
            print(dependency.name, dependency.digest["gitCommit"])
