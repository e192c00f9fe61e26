//! Reading and writing the files of `numpy.save`.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind};
use std::path::Path;

use anyhow::{Context, bail, ensure};
use leastnorm::solve::Design;
use nalgebra::DMatrix;
use npyz::{DType, Deserialize, NpyFile, Order, TypeChar, WriterBuilder};

/// A matrix in the memory order of its file.
pub struct Matrix {
    stored: DMatrix<f64>,
    order: Order,
}

impl Matrix {
    pub fn design(&self) -> Design<'_> {
        match self.order {
            Order::C => Design::from(&self.stored).transpose(),
            Order::Fortran => Design::from(&self.stored),
        }
    }

    pub fn times(&self, vector: &nalgebra::DVector<f64>) -> nalgebra::DVector<f64> {
        match self.order {
            Order::C => self.stored.tr_mul(vector),
            Order::Fortran => &self.stored * vector,
        }
    }
}

pub fn read_matrix(path: &Path) -> anyhow::Result<Matrix> {
    let Array { shape, order, values } = read(path)?;
    let &[rows, columns] = shape.as_slice() else {
        bail!("X must have two dimensions, but {} has shape {shape:?}", path.display());
    };
    // With no rows, a tiny file can ask for a θ of any length.
    let fits = Vec::<f64>::new().try_reserve_exact(columns).is_ok();
    ensure!(fits, "{} has {columns} columns, and θ would not fit in memory", path.display());
    let stored = match order {
        Order::C => DMatrix::from_vec(columns, rows, values),
        Order::Fortran => DMatrix::from_vec(rows, columns, values),
    };
    Ok(Matrix { stored, order })
}

pub fn read_vector(path: &Path) -> anyhow::Result<Vec<f64>> {
    let Array { shape, values, .. } = read(path)?;
    ensure!(
        matches!(shape[..], [_] | [_, 1]),
        "y must be a vector or one column, but {} has shape {shape:?}",
        path.display()
    );
    Ok(values)
}

/// The bytes of a file that holds `values` as a vector of float64.
pub fn encode(values: &[f64]) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let options = npyz::WriteOptions::new().default_dtype().shape(&[values.len() as u64]);
    let mut writer = options.writer(&mut bytes).begin_nd()?;
    writer.extend(values.iter().copied())?;
    writer.finish()?;
    Ok(bytes)
}

struct Array {
    shape: Vec<usize>,
    order: Order,
    values: Vec<f64>,
}

fn read(path: &Path) -> anyhow::Result<Array> {
    let open_and_parse = || parse(BufReader::new(File::open(path)?));
    open_and_parse().with_context(|| format!("cannot read {}", path.display()))
}

fn parse(mut source: impl BufRead) -> anyhow::Result<Array> {
    check_signature(source.fill_buf()?)?;
    let file = NpyFile::new(source).map_err(|error| match error.kind() {
        ErrorKind::UnexpectedEof => anyhow::anyhow!("it is truncated inside its header"),
        _ => anyhow::Error::new(error).context("its header is damaged"),
    })?;
    let shape: Vec<_> =
        file.shape().iter().map(|&n| usize::try_from(n)).collect::<Result<_, _>>()?;
    let count = shape.iter().try_fold(1usize, |count, &n| count.checked_mul(n));
    ensure!(count.is_some(), "its header is damaged: shape {shape:?} is impossibly large");
    Ok(Array { shape, order: file.order(), values: numbers(file)? })
}

fn check_signature(start: &[u8]) -> anyhow::Result<()> {
    let is_text = |byte: &u8| !byte.is_ascii_control() || byte.is_ascii_whitespace();
    match start {
        [0x93, b'N', b'U', b'M', b'P', b'Y', _, _, ..] => Ok(()),
        [] => bail!("it is empty"),
        [0x93, ..] if start.len() < 8 => bail!("it is truncated inside its header"),
        [b'P', b'K', 3, 4, ..] => bail!("it is a .npz archive; save each array with numpy.save"),
        _ if start.iter().all(is_text) => bail!(
            "it is text, such as CSV, and not a .npy file; \
             convert it with numpy.save(NEW, numpy.loadtxt(OLD, delimiter=\",\"))"
        ),
        _ => bail!("it is not a .npy file; write it with numpy.save"),
    }
}

fn numbers(file: NpyFile<impl BufRead>) -> anyhow::Result<Vec<f64>> {
    let DType::Plain(dtype) = file.dtype() else {
        bail!("it holds records with named fields, not real numbers");
    };
    match (dtype.type_char(), dtype.size_field()) {
        (TypeChar::Float, 8) => convert(file, |value: f64| value),
        (TypeChar::Float, 4) => convert::<f32>(file, f64::from),
        (TypeChar::Int, 8) => convert(file, |value: i64| value as f64),
        (TypeChar::Int, 4) => convert::<i32>(file, f64::from),
        (TypeChar::Int, 2) => convert::<i16>(file, f64::from),
        (TypeChar::Int, 1) => convert::<i8>(file, f64::from),
        (TypeChar::Uint, 8) => convert(file, |value: u64| value as f64),
        (TypeChar::Uint, 4) => convert::<u32>(file, f64::from),
        (TypeChar::Uint, 2) => convert::<u16>(file, f64::from),
        (TypeChar::Uint, 1) => convert::<u8>(file, f64::from),
        (TypeChar::Bool, _) => convert::<bool>(file, f64::from),
        (TypeChar::Complex, _) => bail!("it holds complex numbers; only real systems are solved"),
        (TypeChar::Object, _) => {
            bail!("it holds pickled Python objects; save array.astype(float) instead")
        }
        _ => bail!("its dtype {dtype} is not supported; save array.astype(float) instead"),
    }
}

fn convert<T: Deserialize>(
    file: NpyFile<impl BufRead>,
    to_float: impl Fn(T) -> f64,
) -> anyhow::Result<Vec<f64>> {
    let promised = file.len();
    // Grown as the data arrives: the header may promise more than memory holds.
    let mut values = Vec::new();
    for value in file.data()? {
        match value {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                bail!("it is truncated: it holds {} of its {promised} entries", values.len())
            }
            value => values.push(to_float(value?)),
        }
    }
    Ok(values)
}
