package store

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"reflect"

	"zombiezen.com/go/sqlite"
)

// sqliteStatement converts between Go's values and SQLite's. It is the [row] that it has stepped to.
type sqliteStatement struct{ *sqlite.Stmt }

func (s *sqliteStatement) bind(args []any) error {
	if len(args) != s.BindParamCount() {
		return fmt.Errorf("a statement with %d blanks has %d arguments", s.BindParamCount(), len(args))
	}
	for i, arg := range args {
		if err := s.bindOne(i+1, arg); err != nil {
			return fmt.Errorf("argument %d: %w", i+1, err)
		}
	}
	return nil
}

func (s *sqliteStatement) bindOne(blank int, arg any) (err error) {
	if valuer, ok := arg.(driver.Valuer); ok {
		if arg, err = valuer.Value(); err != nil {
			return err
		}
	}
	switch value := reflect.ValueOf(arg); {
	case value.Kind() == reflect.String:
		s.BindText(blank, value.String())
	case value.CanInt():
		s.BindInt64(blank, value.Int())
	case value.Kind() == reflect.Bool:
		s.BindBool(blank, value.Bool())
	case value.CanFloat():
		s.BindFloat(blank, value.Float())
	case arg == nil, isBytes(value) && value.IsNil():
		s.BindNull(blank)
	case isBytes(value):
		s.BindBytes(blank, value.Bytes())
	default:
		return fmt.Errorf("a %T cannot be stored", arg)
	}
	return nil
}

func isBytes(value reflect.Value) bool {
	return value.Kind() == reflect.Slice && value.Type().Elem().Kind() == reflect.Uint8
}

// reset ends the statement's hold on the database, and frees SQLite's copies of texts and files. Numbers
// stay bound: SQLite plans some queries by them, and would plan anew after any change.
func (s *sqliteStatement) reset(args []any) error {
	err := s.Reset()
	for i, arg := range args[:min(len(args), s.BindParamCount())] {
		if value := reflect.ValueOf(arg); !value.CanInt() && value.Kind() != reflect.Bool {
			s.BindNull(i + 1)
		}
	}
	return err
}

func (s *sqliteStatement) Scan(into ...any) error {
	if len(into) != s.ColumnCount() {
		return fmt.Errorf("a row of %d columns is read into %d values", s.ColumnCount(), len(into))
	}
	for column, target := range into {
		if err := s.scanOne(column, target); err != nil {
			return fmt.Errorf("column %s: %w", s.ColumnName(column), err)
		}
	}
	return nil
}

func (s *sqliteStatement) scanOne(column int, target any) error {
	switch target := target.(type) {
	case jsonColumn:
		return target.decode(s.bytes(column))
	case *any:
		*target = s.value(column)
		return nil
	}
	switch value := reflect.ValueOf(target).Elem(); {
	case isBytes(value):
		value.SetBytes(s.bytes(column))
	case s.ColumnIsNull(column):
		return errors.New("it is NULL")
	case value.Kind() == reflect.String:
		value.SetString(s.ColumnText(column))
	case value.CanInt():
		value.SetInt(s.ColumnInt64(column))
	case value.Kind() == reflect.Bool:
		value.SetBool(s.ColumnBool(column))
	case value.CanFloat():
		value.SetFloat(s.ColumnFloat(column))
	default:
		return fmt.Errorf("it cannot be read into a %T", target)
	}
	return nil
}

// bytes returns nil only for NULL.
func (s *sqliteStatement) bytes(column int) []byte {
	if s.ColumnIsNull(column) {
		return nil
	}
	content := make([]byte, s.ColumnLen(column))
	s.ColumnBytes(column, content)
	return content
}

func (s *sqliteStatement) value(column int) any {
	switch s.ColumnType(column) {
	case sqlite.TypeInteger:
		return s.ColumnInt64(column)
	case sqlite.TypeFloat:
		return s.ColumnFloat(column)
	case sqlite.TypeText:
		return s.ColumnText(column)
	case sqlite.TypeBlob:
		return s.bytes(column)
	default:
		return nil
	}
}
