//! Which columns of a table hold which fields, and whether it is a list at all.

use itertools::Itertools;

use super::fields::Field;
use super::options::{Choice, Options};
use super::shape;
use crate::table::{Row, Table};
use crate::{Error, Result};

pub const HEADERS: &str =
    "a trace's header is time,input,output,class,length, and a list of demands has source,destination,rate";

/// Where the fields of a list of packets or of demands are.
pub struct Columns {
    pub header: Option<Row>,
    /// By [`Field`].
    places: [Vec<usize>; Field::ALL.len()],
    /// A row with cells past this many has been split in the wrong place.
    pub width: usize,
}

impl Columns {
    /// Takes the table's header. Gives `None` if the table is no list, and so may be a matrix.
    pub fn of(table: &mut Table, options: &Options) -> Result<Option<Self>> {
        let named =
            table.header_naming(|row| Field::ALL.iter().filter(|field| field.is_in(row, options)).count());
        let is_named = named.is_some() || !options.columns.is_empty();
        let header = named.or_else(|| table.header_above(shape::is_named_demand));
        let first_width = table.ahead().next().map_or(0, |row| row.extent().end);
        let width = header.as_ref().map_or(first_width, |header| header.extent().end);
        let mut columns = Self { header, places: Default::default(), width };
        if is_named {
            columns.find_named(table.name(), options)?;
            return Ok(Some(columns));
        }
        let Some(fields) = shape::fields(table, columns.header.as_ref())? else { return Ok(None) };
        let start = table.ahead().map(|row| row.extent().start).min().unwrap_or(0);
        (start..).zip(fields).for_each(|(column, &field)| columns.places[field as usize] = vec![column]);
        Ok(Some(Self { header: None, width: start + fields.len(), ..columns }))
    }

    pub fn of_field(&self, field: Field) -> &[usize] {
        &self.places[field as usize]
    }

    pub fn first(&self, field: Field) -> Option<usize> {
        self.of_field(field).first().copied()
    }

    /// The field's first column that has something in this row.
    #[inline]
    pub fn filled(&self, row: &Row, field: Field) -> Option<usize> {
        self.of_field(field).iter().copied().find(|&column| !row.text(column).is_empty())
    }

    pub fn heading(&self, field: Field) -> &str {
        self.header.as_ref().zip(self.first(field)).map_or("", |(header, column)| header.text(column))
    }

    #[inline]
    pub fn check_width(&self, row: &Row) -> Result<()> {
        let Some(column) = (self.width..row.width()).find(|&column| !row.text(column).is_empty()) else {
            return Ok(());
        };
        Err(row.error(column, format!("a row of this list has {} columns", self.width)))
    }

    /// Which columns are read as what, and which are not, in a sentence. `also_read` are no field's own.
    pub fn describe(&self, also_read: &[usize]) -> String {
        let name = |column: usize| match &self.header {
            Some(header) if !header.text(column).is_empty() => format!("{:.40?}", header.text(column)),
            _ => format!("column {}", column + 1),
        };
        let fields = Field::ALL.into_iter().filter(|&field| self.first(field).is_some());
        let used = fields.map(|field| {
            format!("{} is {}", field.key(), self.of_field(field).iter().map(|&at| name(at)).join(" or "))
        });
        let ignored = self.others().filter(|column| !also_read.contains(column)).map(name).join(", ");
        let ignored = if ignored.is_empty() { ignored } else { format!("; ignored: {ignored}") };
        format!("The {}{ignored}.", used.format(", "))
    }

    fn find_named(&mut self, file: &str, options: &Options) -> Result<()> {
        for field in Field::ALL {
            self.places[field as usize] = field.columns(self.header.as_ref(), options)?;
        }
        let missing = |field: Field| {
            let key = field.key();
            let message = format!("no column is named `{key}`");
            let error = self
                .header
                .as_ref()
                .map_or(Error::new(&message).context(file), |header| header.line_error(&message));
            error.help(format!("{HEADERS}; or choose it with --set columns.{key}=HEADING"))
        };
        // A column may be left out, but a misnamed one must not pass for that.
        let is_left_out = |field| matches!(options.choice(field), Some(Choice::None));
        for field in [Field::Time, Field::Length, Field::Class] {
            let is_absent = self.first(field).is_none() && !is_left_out(field);
            if let Some(header) = self.header.as_ref().filter(|_| is_absent)
                && let Some(column) = self.others().find(|&column| field.may_be_headed(header.text(column)))
            {
                let (key, number) = (field.key(), column + 1);
                let error =
                    header.error(column, format!("no column is named `{key}`, but this one may be meant"));
                return Err(error.help(format!(
                    "--set columns.{key}={number} takes it, and columns.{key}=none ignores it"
                )));
            }
        }
        if let Some(field) =
            [Field::Input, Field::Output].into_iter().find(|&field| self.first(field).is_none())
        {
            return Err(missing(field));
        }
        let has = |field| self.first(field).is_some();
        // `src,dst,bytes` is the bytes between each pair.
        let is_volume = has(Field::Length) && !has(Field::Class) && self.others().next().is_none();
        match (has(Field::Time), has(Field::Rate)) {
            (true, true) if !has(Field::Length) && !is_left_out(Field::Length) => {
                return Err(missing(Field::Length).context("with both times and rates this could be packets or demands").help(
                    "--set columns.time=none adds up each pair's rates, and columns.rate=none makes each row a packet",
                ));
            }
            (true, _) => self.places[Field::Rate as usize].clear(),
            (false, true) => self.places[Field::Length as usize..Field::Rate as usize].fill(Vec::new()),
            (false, false) if is_volume => self.places.swap(Field::Length as usize, Field::Rate as usize),
            (false, false) => return Err(missing(Field::Time)),
        }
        Ok(())
    }

    /// The headed columns that hold no field.
    fn others(&self) -> impl Iterator<Item = usize> {
        let is_headed =
            |&column: &usize| self.header.as_ref().is_none_or(|header| !header.text(column).is_empty());
        (0..self.width).filter(is_headed).filter(|column| !self.places.iter().flatten().contains(column))
    }
}
