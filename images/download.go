package images

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path"
	"path/filepath"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/download"
)

// A cifarDownload is an archive of CIFAR-10 that is known byte for byte.
type cifarDownload struct {
	download.File
	unpacked uint32 // the CRC-32 of the cifarFiles end to end, which is quick enough to check at every use
}

var officialCIFAR = cifarDownload{download.File{
	URL:    "https://www.cs.toronto.edu/~kriz/cifar-10-binary.tar.gz",
	SHA256: "c4a38c50a1bc5f3a1c5537f2155ab9d68f9f25eb1ed8d9ddda3db29a59bca1dd",
	Length: 170_052_171,
}, 0x41e6bea6}

func (d cifarDownload) open(ctx context.Context, cache string, progress func(done, total int)) (*store, error) {
	folder, err := d.fetch(ctx, cache, progress)
	if err != nil {
		return nil, err
	}
	return openCIFARFolder(folder)
}

// fetch returns the folder in the cache that holds the unpacked batches, which it installs if they are missing or damaged.
func (d cifarDownload) fetch(ctx context.Context, cache string, progress func(done, total int)) (string, error) {
	if cache == "" {
		return "", errors.New("images: downloading CIFAR-10 needs a folder in Options.Cache")
	}
	folder := filepath.Join(cache, cifarFolder)
	return folder, download.Once(ctx, folder, func() error { return d.verifyFolder(folder) }, func() error { return d.install(ctx, folder, progress) })
}

func (d cifarDownload) verifyFolder(folder string) error {
	sum := crc32.NewIEEE()
	for _, name := range cifarFiles {
		file, err := os.Open(filepath.Join(folder, name))
		if err != nil {
			return err
		}
		_, err = io.Copy(sum, file)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	if sum.Sum32() != d.unpacked {
		return fmt.Errorf("%s is damaged", folder)
	}
	return nil
}

// install makes the folder. An archive that the user has put beside it takes the place of the download.
func (d cifarDownload) install(ctx context.Context, folder string, progress func(done, total int)) error {
	archive := filepath.Join(filepath.Dir(folder), path.Base(d.URL))
	partial := archive + ".part"
	if exists(archive) {
		if err := d.Verify(archive); err != nil {
			return input.Errorf("%s is not the published archive (%w); replace it or remove it", archive, err)
		}
	} else {
		if err := d.Save(ctx, partial, progress); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			return fmt.Errorf("downloading CIFAR-10 failed (%w); try again, or fetch %s some other way and put it at %s", err, d.URL, archive)
		}
		archive = partial
	}
	if err := extract(ctx, archive, folder); err != nil {
		return err
	}
	_ = os.Remove(partial)
	return nil
}

// extract unpacks the batches into a folder, which appears whole or not at all.
func extract(ctx context.Context, archive, folder string) error {
	batches, err := readCIFARArchive(ctx, archive)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(folder), ".unpacking-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	unpacked := filepath.Join(scratch, cifarFolder) // unlike a temporary folder, this has the usual permissions
	if err := os.Mkdir(unpacked, 0o777); err != nil {
		return err
	}
	for i, batch := range batches {
		if err := os.WriteFile(filepath.Join(unpacked, cifarFiles[i]), batch, 0o666); err != nil {
			return err
		}
	}
	if err := os.RemoveAll(folder); err != nil { // a damaged one
		return err
	}
	return os.Rename(unpacked, folder)
}
