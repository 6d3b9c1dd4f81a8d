import tempfile
import unittest

from toyprof import rocpd


class TraceTest(unittest.TestCase):
    def test_ranges_are_read_as_they_were_written(self) -> None:
        ranges = [rocpd.Range("copy to device", 1200), rocpd.Range("saxpy", 35)]
        with tempfile.NamedTemporaryFile() as trace:
            for entry in ranges:
                rocpd.append(trace.name, entry)
            self.assertEqual(rocpd.read(trace.name), ranges)


if __name__ == "__main__":
    unittest.main()
