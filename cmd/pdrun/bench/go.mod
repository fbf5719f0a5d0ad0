module github.com/pdrun/pdrun/cmd/pdrun/bench

go 1.26.8

replace github.com/pdrun/pdrun => ../../..

require (
	github.com/brianvoe/gofakeit/v7 v7.18.11
	github.com/pdrun/pdrun v0.0.0
	golang.org/x/sys v0.50.0
)

require (
	github.com/hbollon/go-edlib v1.8.0 // indirect
	github.com/x448/float16 v0.8.4 // indirect
)
