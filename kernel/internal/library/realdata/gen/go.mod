module github.com/pdrun/pdrun/kernel/internal/library/realdata/gen

go 1.26.8

require github.com/brianvoe/gofakeit/v7 v7.18.11
