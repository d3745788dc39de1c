"""Vallen databases written through vallenae."""

import numpy as np
from vallenae import io

VOLTS_PER_COUNT = 3e-6


class VallenWriter:
    """Keeps both databases open, with their write-ahead logs, as the acquisition program does."""

    def __init__(self, path):
        self.path = path
        self.hits = io.PriDatabase(str(path), "rwc")
        self.waveforms = io.TraDatabase(str(path.with_suffix(".tradb")), "rwc")
        self.count = 0
        with self.hits.connection() as connection:
            connection.execute("INSERT INTO ae_params VALUES (1, 1, 1, 1.5, 1e-4, 3e-4)")
        with self.waveforms.connection() as connection:
            connection.execute("INSERT INTO tr_params VALUES (1, 1, 1, 1.5, ?)", (VOLTS_PER_COUNT * 1e3,))
        self.hits.write_marker(io.MarkerRecord(0, io.SetType.LABEL, "09:00 Resume", 1))
        self.hits.write_marker(io.MarkerRecord(0, io.SetType.DATETIME, "2026-03-03 09:00:00"))

    def time_s(self, index):
        return index * 0.125

    def hit(self, status=0):
        self.count = index = self.count + 1
        record = io.HitRecord(self.time_s(index), 1 + index % 3, 1, 1e-3 * (1 + index % 7), 3e-4, 50.0, 1e-5)
        record.trai, record.threshold, record.status = index, 1e-4, status
        self.hits.write_hit(record)
        return index

    def waveform(self, index):
        samples = (300 * np.sin(np.arange(256) * (0.2 + index % 50 / 25))).astype(np.int16)
        record = io.TraRecord(self.time_s(index), 1 + index % 3, 1, 16, 1e-4, 1_000_000, 256, samples)
        record.trai, record.raw = index, True
        self.waveforms.write(record)

    def write(self, count):
        for _ in range(count):
            self.waveform(self.hit())
        return self

    def close(self):
        self.hits.close()
        self.waveforms.close()
        return self.path
