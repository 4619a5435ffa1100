//! A model's file, as the safetensors crate reads and writes it.

use std::collections::{BTreeMap, HashMap};

use bytemuck::{Pod, pod_collect_to_vec};
use safetensors::SafeTensors;
use safetensors::tensor::TensorView;

use crate::common::vectors::Recorded;

pub struct Saved {
    pub metadata: HashMap<String, String>,
    pub tensors: BTreeMap<String, Recorded>,
}

impl Saved {
    pub fn parse(file: &[u8]) -> Self {
        let metadata = SafeTensors::read_metadata(file).unwrap().1.metadata().clone().unwrap();
        let tensors = SafeTensors::deserialize(file).unwrap().tensors().into_iter();
        let tensors = tensors.map(|(name, it)| {
            (
                name,
                Recorded { dtype: it.dtype(), shape: it.shape().into(), bytes: it.data().into() },
            )
        });
        Self { metadata, tensors: tensors.collect() }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let views = self.tensors.iter().map(|(name, Recorded { dtype, shape, bytes })| {
            (name, TensorView::new(*dtype, shape.clone(), bytes).unwrap())
        });
        safetensors::serialize(views, Some(self.metadata.clone())).unwrap()
    }

    pub fn array<T: Pod>(&self, name: &str) -> Vec<T> {
        pod_collect_to_vec(&self.tensors[name].bytes)
    }

    /// The floats that a feature has in a tensor with rows, if it has any.
    pub fn row(&self, name: &str, feature: u32) -> Option<Vec<f32>> {
        let features = self.array::<u32>("features");
        let (row, bytes) =
            (features.iter().position(|&it| it == feature)?, &self.tensors[name].bytes);
        bytes.chunks(bytes.len() / features.len()).nth(row).map(pod_collect_to_vec)
    }

    /// A number in the metadata.
    pub fn number(&self, key: &str) -> f64 {
        self.metadata[key].parse().unwrap()
    }

    pub fn tensor(&mut self, name: &str) -> &mut Recorded {
        self.tensors.get_mut(name).unwrap()
    }

    pub fn set(&mut self, key: &str, text: &str) {
        self.metadata.insert(key.into(), text.into());
    }
}
